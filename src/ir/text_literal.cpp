// How the text form spells constants and strings, in both directions.
#include "ir/text_literal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace samebits::ir::text {
namespace {

/// The number that the whole of `word` spells.
template <typename Number>
std::optional<Number> whole(std::string_view word, auto... base) {
  Number number{};
  const char* const end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number, base...);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<Bits> read_float(Type type, std::string_view word) {
  if (word == "nan") return canonical_nan(type);
  // An f32 must not be rounded twice.
  const auto value = type == Type::F32 ? std::optional<double>(whole<float>(word)) : whole<double>(word);
  if (!value || std::isnan(*value)) return std::nullopt;
  const Bits bits = from_double(type, *value);
  if (std::isinf(to_double(type, bits)) != std::isinf(*value)) return std::nullopt;
  return bits;
}

std::optional<Bits> read_unsigned(Type type, std::string_view digits, int base) {
  const auto bits = whole<Bits>(digits, base);
  return bits && *bits <= all_ones(type) ? bits : std::nullopt;
}

}  // namespace

std::string spell(Type type, Bits bits) {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (is_integer(type)) {
    const std::int64_t number = as_signed(type, bits);
    return number > -0x10000 && number < 0x1000000 ? fmt::to_string(number) : fmt::format("{:#x}", bits);
  }
  if (is_nan(type, bits)) return bits == canonical_nan(type) ? "nan" : fmt::format("{:#x}", bits);
  const double value = to_double(type, bits);
  const std::string shortest = type == Type::F64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
  return is_float(implied_type(shortest)) ? shortest : shortest + ".0";
}

std::optional<Bits> read(Type type, std::string_view word) {
  if (type == Type::Bool) return word == "true" || word == "false" ? std::optional<Bits>(word == "true") : std::nullopt;
  if (word.starts_with("0x")) return read_unsigned(type, word.substr(2), 16);
  if (is_float(type)) return read_float(type, word);
  if (!word.starts_with('-')) return read_unsigned(type, word, 10);
  const auto magnitude = read_unsigned(type, word.substr(1), 10);
  return magnitude && *magnitude <= sign_bit(type) ? std::optional(-*magnitude & all_ones(type)) : std::nullopt;
}

Type implied_type(std::string_view word) {
  if (word == "true" || word == "false") return Type::Bool;
  return word.starts_with("0x") || word.find_first_not_of("-0123456789") == word.npos ? Type::I32 : Type::F32;
}

std::string quote(std::string_view string) {
  std::string quoted = "\"";
  for (const char c : string) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += byte < ' ' || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

std::optional<std::string> unquote(std::string_view escaped) {
  std::string string;
  while (!escaped.empty()) {
    std::size_t length = 1;
    if (escaped.starts_with("\\\"") || escaped.starts_with("\\\\")) {
      string += escaped[1];
      length = 2;
    } else if (escaped.front() == '\\') {
      length = 4;
      if (escaped.size() < length || escaped[1] != 'x') return std::nullopt;
      const auto byte = read_unsigned(Type::I8, escaped.substr(2, 2), 16);
      if (!byte) return std::nullopt;
      string += static_cast<char>(*byte);
    } else {
      string += escaped.front();
    }
    escaped.remove_prefix(length);
  }
  return string;
}

}  // namespace samebits::ir::text
