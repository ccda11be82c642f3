// Users' names as they may stand in generated text, and the words of such text.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace samebits::codegen {

/// Such as m2_tile and r0_outlined_exp. The prefix makes each unique, and keeps it clear of keywords and macros.
std::string identifier(char kind, std::size_t number, std::string_view name);
std::string memory_name(const ir::Kernel& kernel, ir::MemoryId memory);
std::string routine_name(const ir::Kernel& kernel, ir::RoutineId routine);

/// Users' text as it may stand in a `//` comment, which it can then neither end nor extend.
std::string comment_text(std::string_view text);

using Words = std::set<std::string_view>;

/// Adds each run of letters, digits and underscores that is not in a `//` comment.
void add_words(std::string_view text, Words& words);

/// Text that generated code needs only if it mentions the name.
struct Definition {
  std::string_view name;
  std::string_view text;
};

/// Those of `definitions` that are `needed`, in order. Each may mention earlier ones, and its words become needed too.
std::string needed_definitions(std::span<const Definition> definitions, Words& needed);

}  // namespace samebits::codegen
