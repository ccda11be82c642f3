// Which values and which branches may differ among invocations that run together.
#pragma once

#include "ir/joins.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {

/// Whether it is the workgroup that goes together, and not a gang.
constexpr bool spans_workgroup(Lockstep lockstep) {
  return lockstep == Lockstep::Barriers || lockstep == Lockstep::Collectives;
}

/// Whether `lockstep` takes an instruction through with masks. Otherwise the device branches by itself there.
bool runs_in_lockstep(const Instruction& instruction, Lockstep lockstep);

/// The facts of a kernel's body, among the workgroup or among a gang.
///
/// A value is uniform if all active invocations agree on it, and inactive ones would compute it too. A construct is
/// divergent if invocations may come to its end by different ways or at different times: an if on a varying condition,
/// and whatever is left by a break from inside a divergent construct.
class Uniformity {
 public:
  Uniformity(const Kernel& kernel, Lockstep lockstep);

  [[nodiscard]] bool is_uniform(Value value) const { return !varying_[index(value)]; }
  [[nodiscard]] bool is_divergent(const Instruction& construct) const {
    return is_divergent(construct.attributes.label);
  }
  [[nodiscard]] bool is_divergent(Label label) const { return divergent_[index(label)]; }
  /// Whether invocations may leave the construct for a divergent one further out, while others go on after it.
  [[nodiscard]] bool loses_lanes(const Instruction& construct) const {
    return loses_[index(construct.attributes.label)];
  }

 private:
  void scan(const Region& region);
  void scan_break(Label target);
  [[nodiscard]] bool is_varying(const Instruction& instruction) const;
  void mark(std::vector<bool>& facts, std::size_t position);

  const Kernel& kernel_;
  const Lockstep lockstep_;
  const Joins joins_;
  std::vector<bool> varying_;
  std::vector<bool> divergent_;
  std::vector<bool> loses_;
  std::vector<Label> enclosing_;
  bool changed_ = true;
};

}  // namespace samebits::passes
