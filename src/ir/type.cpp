// Conversions between a float's bits and the host's double.
#include "ir/type.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace samebits::ir {
namespace {

double half_to_double(Bits bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & sign_bit(Type::F16)) != 0 ? -magnitude : magnitude;
}

Bits half_from_double(double value) {
  const Bits sign = std::signbit(value) ? sign_bit(Type::F16) : 0;
  const double magnitude = std::fabs(value);
  if (magnitude >= 0x1p16) return sign | infinity(Type::F16);
  // Count units in the last place. A count that rounds up to 2048 carries into the exponent, as it should.
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
  const auto units = static_cast<Bits>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<Bits>(exponent + 14) << 10) + units);
}

}  // namespace

double to_double(Type type, Bits bits) {
  if (type == Type::F16) return half_to_double(bits);
  if (type == Type::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

Bits from_double(Type type, double value) {
  if (std::isnan(value)) return canonical_nan(type);
  if (type == Type::F16) return half_from_double(value);
  if (type == Type::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<Bits>(value);
}

}  // namespace samebits::ir
