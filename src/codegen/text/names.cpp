// Users' names as they may stand in generated text, and the words of such text.
#include "codegen/text/names.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace samebits::codegen {
namespace {

constexpr std::size_t longest_name = 64;

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

}  // namespace

std::string identifier(char kind, std::size_t number, std::string_view name) {
  std::string text = fmt::format("{}{}_", kind, number);
  for (const char c : name.substr(0, longest_name)) {
    const char safe = is_word_character(c) ? c : '_';
    if (safe != '_' || text.back() != '_') text += safe;  // Two underscores in a row are reserved.
  }
  if (text.back() == '_') text.pop_back();
  return text;
}

std::string memory_name(const ir::Kernel& kernel, ir::MemoryId memory) {
  return identifier('m', ir::index(memory), kernel[memory].name);
}

std::string routine_name(const ir::Kernel& kernel, ir::RoutineId routine) {
  return identifier('r', ir::index(routine), kernel[routine].name);
}

std::string comment_text(std::string_view text) {
  std::string safe(text.substr(0, longest_name));
  // In C++ a backslash, or the trigraph for one, would join the next line to the comment. In WGSL some characters
  // beyond ASCII would end it.
  const auto is_unsafe = [](char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; };
  std::ranges::replace_if(safe, is_unsafe, '_');
  return safe;
}

void add_words(std::string_view text, Words& words) {
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    if (length != 0) words.insert(text.substr(0, length));
    text.remove_prefix(text.starts_with("//") ? std::min(text.find('\n'), text.size())
                                              : std::max<std::size_t>(length, 1));
  }
}

std::string needed_definitions(std::span<const Definition> definitions, Words& needed) {
  std::string text;
  for (auto each = definitions.rbegin(); each != definitions.rend(); ++each) {
    if (!needed.contains(each->name)) continue;
    add_words(each->text, needed);
    text.insert(0, each->text);
  }
  return text;
}

}  // namespace samebits::codegen
