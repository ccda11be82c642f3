// The vocabulary in which operations.def states what an operation means.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "ir/operation.hpp"

namespace samebits::ir {

__extension__ using U128 = unsigned __int128;
__extension__ using I128 = __int128;

/// An operand under each of its readings.
struct Scalar {
  Scalar(Type type, Bits bits, Denormals denormals)
      : u(bits), s(as_signed(type, bits)), width(bit_width(type)), sign_bit(ir::sign_bit(type)) {
    const bool flushed = denormals == Denormals::Flush && type == Type::F32 && (bits & infinity(type)) == 0;
    if (is_float(type)) f = to_double(type, flushed ? bits & sign_bit : bits);
  }

  std::uint64_t u;
  std::int64_t s;
  double f = 0;
  unsigned width;
  Bits sign_bit;
};

/// Rounds a real result to a float type, or wraps any other result to its type.
template <typename Result>
Bits result_bits(Result result, Type type, Denormals denormals) {
  if constexpr (std::floating_point<Result>) {
    // Scaling moves the rounding clear of the subnormals, as if the exponent had no bound.
    if (denormals == Denormals::Flush && type == Type::F32 && std::fabs(static_cast<float>(result * 0x1p64)) < 0x1p-62F)
      return std::signbit(result) ? sign_bit(type) : 0;
    return from_double(type, result);
  } else {
    return static_cast<Bits>(result) & all_ones(type);
  }
}

inline Bits reversed_bits(const Scalar& a) {
  Bits reversed = 0;
  for (unsigned bit = 0; bit < a.width; ++bit) reversed = reversed << 1 | (a.u >> bit & 1);
  return reversed;
}

inline double minimum_number(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

/// The narrow types have an exact product in a double. Their sum is rounded to odd, after which a second rounding gives
/// what a single one would (Boldo and Melquiond, 2008).
inline double fused_multiply_add(const Scalar& a, const Scalar& b, const Scalar& c) {
  if (a.width == 64) return std::fma(a.f, b.f, c.f);
  const double product = a.f * b.f;
  const double sum = product + c.f;
  const double addend = sum - product;
  const double error = (product - (sum - addend)) + (c.f - addend);
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<Bits>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(INFINITY, error));
}

/// A 64-bit integer would round twice on its way through a double to an f32. On its way to an f16 it overflows first.
double to_float(std::integral auto value, Type to) {
  return to == Type::F32 ? static_cast<float>(value) : static_cast<double>(value);
}

inline I128 saturate(double value, I128 least, I128 most) {
  if (std::isnan(value)) return 0;
  return std::clamp(static_cast<I128>(std::clamp(value, -0x1p64, 0x1p64)), least, most);
}

inline I128 to_unsigned(double value, Type to) { return saturate(value, 0, all_ones(to)); }
inline I128 to_signed(double value, Type to) { return saturate(value, -I128{sign_bit(to)}, sign_bit(to) - 1); }

}  // namespace samebits::ir
