// Finds stretches of code that can be run twice, and the few values in each whose size, once tested, proves that no
// subnormal arises anywhere in it.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "ir/joins.hpp"
#include "passes/barrier_conditions.hpp"
#include "passes/grids.hpp"
#include "passes/profile.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {

/// Adjacent instructions that have no effect and are left only at their end. A loop is a stretch by itself.
using Stretch = std::span<const Instruction>;

/// The threshold at which a test saves the most others: a product of two such values is on the grid of 2^-126.
inline constexpr int strict_threshold = -40;

/// Arrays whose values have all passed the strict test. See tiles.hpp.
using Tiles = std::set<MemoryId>;

/// If each tested value is zero or at least 2^threshold in size, all of a stretch but `unsafe` may run natively.
struct Plan {
  std::map<Value, int> thresholds;
  std::unordered_set<const Instruction*> unsafe;
};

class Speculation {
 public:
  Speculation(const Kernel& kernel, const Profile& profile);

  /// What holds of a value with no test.
  [[nodiscard]] Grid grid(Value value) const { return grids_[index(value)]; }
  /// Whether an instruction is native, on the grid, and not safe without a test.
  [[nodiscard]] bool is_at_risk(const Instruction& instruction) const;

  /// The stretch that starts at an instruction. It is empty if none does.
  [[nodiscard]] Stretch stretch_from(const Instruction& first) const;
  [[nodiscard]] Plan plan(Stretch stretch, const Tiles& tiles = {}) const;

  /// Whether a loop runs as often whatever its floats are.
  [[nodiscard]] bool is_counted(const Instruction& loop) const;

 private:
  class Planner;

  void survey(const Region& region);
  void find_stretches(const Region& region);

  const Kernel& kernel_;
  const Profile& profile_;
  const Joins joins_;
  std::vector<Grid> grids_;
  std::vector<int> uses_;
  const BarrierConditions barrier_conditions_;
  std::unordered_map<const Instruction*, Stretch> stretches_;
};

/// Whether `holds` is true of an instruction or of any inside it.
bool any_within(const Instruction& instruction, const auto& holds) {
  return holds(instruction) ||
         std::ranges::any_of(instruction.regions, [&](const Region& inner) { return any_instruction(inner, holds); });
}

}  // namespace samebits::passes
