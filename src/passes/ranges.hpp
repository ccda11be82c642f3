// Range analysis: the unsigned interval that each integer and bool lies in.
#pragma once

#include "ir/joins.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {

struct Range {
  Bits least = 0;
  Bits most = 0;
};

/// It learns from arithmetic and from the branches that lead to an instruction.
class Ranges {
 public:
  Ranges(const Kernel& kernel, std::uint32_t gang_lanes);

  /// Where the value is defined.
  [[nodiscard]] Range of(Value value) const { return ranges_[index(value)]; }
  /// Where the access is made.
  [[nodiscard]] Range of_index(const Instruction& access) const { return indices_.at(&access); }

 private:
  void scan(const Region& region);
  void scan_construct(const Instruction& construct);
  void scan_loop(const Instruction& loop);
  [[nodiscard]] Range compute(const Instruction& instruction) const;

  /// Narrows ranges by what a condition says, until `forget` is called.
  void assume(Value condition, bool truth, int depth = 0);
  void assume_less(Value x, Value y, bool or_equal, bool is_signed);
  void narrow(Value value, Range range);
  void forget(std::size_t assumptions_to_keep);

  const Kernel& kernel_;
  const Joins joins_;
  const std::uint32_t gang_lanes_;
  std::vector<Range> ranges_;
  std::vector<const Instruction*> definitions_;
  std::unordered_map<const Instruction*, Range> indices_;
  std::unordered_map<Value, Range> joined_;          // what has flowed into each result and parameter in this scan
  std::unordered_map<Value, int> failed_guesses_;    // by loop parameter
  std::vector<std::pair<Value, Range>> overridden_;  // by the assumptions in force
  bool has_failed_guess_ = true;
};

}  // namespace samebits::passes
