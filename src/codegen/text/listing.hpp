// What the printers of functions share, in any language with braces: lines, the names of values and assignments.
#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "codegen/text/names.hpp"

namespace samebits::codegen {

/// The arrays in `space` that a function touches.
std::set<ir::MemoryId> arrays(const ir::Kernel& kernel, const ir::Region& function, ir::Space space);

/// The constant arrays that any function touches.
std::set<ir::MemoryId> tables(const ir::Kernel& kernel);

class Listing {
 public:
  using Literal = std::string (*)(ir::Type, ir::Bits);

 protected:
  /// `inferred` is the keyword that declares a value of whatever type it is given.
  Listing(const ir::Kernel& kernel, Literal literal, std::string_view inferred)
      : kernel_(kernel), literal_(literal), inferred_(inferred) {}

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ');
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  /// A comment that gives the source line, if that has changed.
  void locate(ir::Location location);

  /// Values are numbered as they appear.
  std::string name(ir::Value value);
  std::vector<std::string> names(std::span<const ir::Value> values);

  /// Declares a name for an expression, and returns it.
  std::string keep(std::string_view expression);

  /// All at once: a source that is also an earlier target is copied first.
  void assign(const ir::Values& targets, const ir::Values& sources);

  [[nodiscard]] std::string memory(const ir::Instruction& i) const { return memory_name(kernel_, i.attributes.memory); }
  [[nodiscard]] ir::Type type(ir::Value value) const { return kernel_.type(value); }

  [[nodiscard]] bool is_unguarded(const ir::Instruction& access) const {
    return kernel_.constant_bits(access.operands[1]) == ir::Bits{1};
  }

  static bool does_nothing(const ir::Region& region) {
    const ir::Instruction& first = region.instructions.front();
    return first.op == ir::Op::Yield && first.operands.empty();
  }

  const ir::Kernel& kernel_;
  std::string text_;
  std::size_t depth_ = 0;

 private:
  Literal literal_;
  std::string_view inferred_;
  ir::Location location_;
  std::unordered_map<ir::Value, std::size_t> numbers_;
  std::size_t temporary_count_ = 0;
};

}  // namespace samebits::codegen
