// Reads IR text one token at a time.
#include "ir/text_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/text_literal.hpp"

namespace samebits::ir::text {

std::string excerpt(std::string_view piece) {
  constexpr std::size_t longest = 40;
  std::string shown(piece.substr(0, longest));
  // The piece may be any bytes, and a message must be valid UTF-8.
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return quote(piece.size() > longest ? shown + "..." : shown);
}

Tokens::Tokens(std::string_view text, std::string file) : rest_(text), file_(std::move(file)) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  next();
  skip_blank_lines();
}

bool Tokens::at_word() const { return at('-') || (!token_.empty() && is_word_character(token_.front())); }

std::size_t Tokens::token_length() const {
  if (rest_.empty()) return 0;
  const char first = rest_.front();
  std::size_t length = 1;
  if (first == '"') {
    for (bool escaped = false; length < rest_.size() && rest_[length] != '\n'; ++length) {
      if (!escaped && rest_[length] == '"') return length + 1;
      escaped = !escaped && rest_[length] == '\\';
    }
    return 1;
  }
  if (!is_word_character(first) && std::string_view("%@^-").find(first) == std::string_view::npos) return 1;
  const bool is_decimal = (first == '-' || (first >= '0' && first <= '9')) && !rest_.starts_with("0x");
  const auto is_exponent_sign = [&](std::size_t i) {
    return is_decimal && (rest_[i] == '-' || rest_[i] == '+') && (rest_[i - 1] == 'e' || rest_[i - 1] == 'E');
  };
  while (length < rest_.size() && (is_word_character(rest_[length]) || is_exponent_sign(length))) ++length;
  return length;
}

std::string_view Tokens::next() {
  const std::string_view taken = token_;
  if (taken == "\n") ++line_;
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r,"), rest_.size()));
  if (rest_.starts_with(';')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  token_ = rest_.substr(0, token_length());
  rest_.remove_prefix(token_.size());
  return taken;
}

bool Tokens::accept(std::string_view token) {
  if (token_ != token) return false;
  next();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) expected(quote(token));
}

void Tokens::skip_blank_lines() {
  while (at('\n')) next();
}

std::string_view Tokens::word(std::string_view what) {
  if (!at_word()) expected(what);
  return next();
}

std::string_view Tokens::name(char sigil, std::string_view what) {
  if (!at(sigil) || token_.size() == 1) expected(fmt::format("{} ({}name)", what, sigil));
  return next();
}

std::uint32_t Tokens::number() {
  const auto bits = read(Type::I32, token_);
  if (!bits || at('-')) expected("a number from 0 to 4294967295");
  next();
  return static_cast<std::uint32_t>(*bits);
}

std::string Tokens::string() {
  if (!at('"')) expected("a string");
  if (token_.size() == 1) fail("a string has no closing quote");
  const auto string = unquote(token_.substr(1, token_.size() - 2));
  if (!string) fail(R"(a string has an escape other than \", \\ and \xNN)");
  next();
  return *string;
}

void Tokens::fail(const std::string& cause) const { throw Error(ErrorKind::BadInput, cause, {file_, line_}); }

void Tokens::expected(std::string_view what) const {
  if (token_.empty()) fail(fmt::format("expected {}, found the end of the text", what));
  if (static_cast<unsigned char>(token_.front()) >= 0x80)
    fail(fmt::format("expected {}, found a character outside ASCII, such as a no-break space", what));
  fail(fmt::format("expected {}, found {}", what, at('\n') ? "the end of the line" : excerpt(token_)));
}

}  // namespace samebits::ir::text
