// The scalar types of the IR, and how their values are held as bits.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace samebits::ir {

/// Integers have no sign; an operation says how it reads them.
enum class Type : std::uint8_t { Bool, I8, I16, I32, I64, F16, F32, F64 };

inline constexpr std::array all_types = {Type::Bool, Type::I8,  Type::I16, Type::I32,
                                         Type::I64,  Type::F16, Type::F32, Type::F64};

/// A value of any type, zero-extended.
using Bits = std::uint64_t;

constexpr std::string_view name(Type type) {
  return std::array{"bool", "i8", "i16", "i32", "i64", "f16", "f32", "f64"}[static_cast<unsigned>(type)];
}

constexpr unsigned bit_width(Type type) {
  return std::array{1U, 8U, 16U, 32U, 64U, 16U, 32U, 64U}[static_cast<unsigned>(type)];
}

constexpr unsigned byte_size(Type type) { return (bit_width(type) + 7) / 8; }
constexpr bool is_float(Type type) { return type >= Type::F16; }
constexpr bool is_integer(Type type) { return type != Type::Bool && !is_float(type); }

constexpr Type integer_type(unsigned width) {
  if (width <= 16) return width == 8 ? Type::I8 : Type::I16;
  return width == 32 ? Type::I32 : Type::I64;
}

constexpr Bits all_ones(Type type) { return ~Bits{0} >> (64 - bit_width(type)); }
constexpr Bits sign_bit(Type type) { return Bits{1} << (bit_width(type) - 1); }

constexpr std::int64_t as_signed(Type type, Bits bits) {
  return static_cast<std::int64_t>((bits ^ sign_bit(type)) - sign_bit(type));
}

/// The stored bits of a float's significand.
constexpr unsigned fraction_width(Type type) {
  if (type == Type::F16) return 10;
  return type == Type::F32 ? 23 : 52;
}

constexpr Bits smallest_normal(Type type) { return Bits{1} << fraction_width(type); }
constexpr Bits infinity(Type type) { return sign_bit(type) - smallest_normal(type); }
constexpr Bits canonical_nan(Type type) { return infinity(type) | smallest_normal(type) >> 1; }
constexpr bool is_nan(Type type, Bits bits) { return (bits & ~sign_bit(type)) > infinity(type); }

/// The value of a float. Every f16 and f32 is a double, so this is exact.
double to_double(Type type, Bits bits);

/// The nearest float, ties to even. Every NaN becomes the canonical one.
Bits from_double(Type type, double value);

}  // namespace samebits::ir
