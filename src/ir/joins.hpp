// Where control flow merges values: which operands become which results and loop parameters.
#pragma once

#include <unordered_map>

#include "ir/kernel.hpp"

namespace samebits::ir {

/// Holds pointers into the kernel, which must not change meanwhile.
class Joins {
 public:
  explicit Joins(const Kernel& kernel);

  /// The values that the operands of a yield, break or loop become. Empty for anything else, and for the yield that
  /// ends a routine.
  [[nodiscard]] std::span<const Value> targets(const Instruction& instruction) const;

  /// The values that may become `value`. Empty unless it is the result of a construct or the parameter of a loop.
  [[nodiscard]] const Values& sources(Value value) const { return sources_[index(value)]; }

 private:
  void scan(const Region& region, std::span<const Value> yielded);
  void join(const Instruction& instruction, std::span<const Value> targets);

  std::vector<std::span<const Value>> results_;  // by label
  std::unordered_map<const Instruction*, std::span<const Value>> targets_;
  std::vector<Values> sources_;
};

/// Whether a break inside the construct leaves it for one further out.
bool has_outward_break(const Instruction& construct);

/// Whether a region holds an operation of that kind, at any depth.
inline bool holds(const Region& region, Kind wanted) {
  return any_instruction(region, [&](const Instruction& instruction) { return kind(instruction.op) == wanted; });
}

/// Whether an instruction is of that kind, or holds one that is.
bool holds(const Instruction& instruction, Kind wanted);

}  // namespace samebits::ir
