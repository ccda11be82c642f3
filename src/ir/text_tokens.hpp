// Reads IR text one token at a time.
#pragma once

#include <string>
#include <string_view>

#include "samebits/error.hpp"

namespace samebits::ir::text {

/// A token is a word or number, a name with its sigil (%, @ or ^), a string with its quotes, a line's end, or one other
/// character. Commas count as spaces. At the end of the text the token is empty.
class Tokens {
 public:
  Tokens(std::string_view text, std::string file);

  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  [[nodiscard]] bool at(char first) const { return token_.starts_with(first); }
  [[nodiscard]] bool at_word() const;

  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_blank_lines();

  std::string_view word(std::string_view what);
  /// With its sigil.
  std::string_view name(char sigil, std::string_view what);
  std::uint32_t number();
  std::string string();

  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails by saying what was expected in place of the current token.
  [[noreturn]] void expected(std::string_view what) const;

 private:
  [[nodiscard]] std::size_t token_length() const;

  std::string_view rest_;
  std::string_view token_;
  std::string file_;
  std::uint32_t line_ = 1;
};

/// A piece of the text as a message shows it: quoted, escaped and short.
std::string excerpt(std::string_view piece);

}  // namespace samebits::ir::text
