// How the text form spells constants and strings, in both directions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/type.hpp"

namespace samebits::ir::text {

/// The first line of a text is these two.
inline constexpr std::string_view magic = "samebits_ir";
inline constexpr std::uint32_t version = 1;

/// Whether a character may be part of a name, a keyword or a number.
constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

/// A constant without its type: "true", "-1", "0.5", "inf", or its bits in hexadecimal.
std::string spell(Type type, Bits bits);
/// Nothing if the word is no constant of that type.
std::optional<Bits> read(Type type, std::string_view word);
/// The type of a constant that states none: bool, i32 or f32.
Type implied_type(std::string_view word);

/// In double quotes, with quotes, backslashes and control characters escaped.
std::string quote(std::string_view string);
/// From what stands between the quotes. Nothing if an escape is malformed.
std::optional<std::string> unquote(std::string_view escaped);

}  // namespace samebits::ir::text
