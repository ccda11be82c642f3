// Scalar types, and the numbers that the host gives to a kernel's constants.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace samebits {

/// Only a specialization constant can be a Bool. In a buffer, GLSL's bool is a U32.
enum class ScalarType : std::uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64 };

constexpr std::string_view name(ScalarType type) {
  return std::array{
      "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"}[static_cast<unsigned>(type)];
}

constexpr std::uint32_t byte_size(ScalarType type) {
  return std::array{1U, 1U, 1U, 2U, 2U, 4U, 4U, 8U, 8U, 2U, 4U, 8U}[static_cast<unsigned>(type)];
}

constexpr bool is_float(ScalarType type) { return type >= ScalarType::F16; }
constexpr bool is_signed_integer(ScalarType type) { return name(type).front() == 'i'; }

/// A value that does not yet know which type it will have.
class Number {
 public:
  Number() = default;
  Number(std::signed_integral auto value) : value_(std::int64_t{value}) {}
  Number(std::unsigned_integral auto value) : value_(std::uint64_t{value}) {}
  Number(float value) : value_(value) {}
  Number(double value) : value_(value) {}

  /// A number as it is written: "-3", "0xff", "1e-3", "0x1.8p1", "inf", "nan", "true". It is read by `bits`.
  static Number from_text(std::string text) {
    Number number;
    number.value_ = std::move(text);
    return number;
  }
  /// The value of a scalar's bits.
  static Number from_bits(ScalarType type, std::uint64_t bits);

  /// Its bits as a `type`, zero-extended. A float is rounded once, to nearest even. A value that the type cannot hold
  /// is refused: a fraction or an excess for an integer, or a finite one that would become infinite.
  [[nodiscard]] std::uint64_t bits(ScalarType type) const;
  /// Text from which `from_text` gives the same value.
  [[nodiscard]] std::string text() const;

 private:
  std::variant<std::int64_t, std::uint64_t, float, double, std::string> value_;
};

}  // namespace samebits
