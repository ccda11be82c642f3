// Which accesses the barriers order, and the check that invocations agree on their barriers.
#pragma once

#include <span>

#include "reference/invocation.hpp"

namespace samebits::reference {

/// Counts workgroups and barriers through a whole dispatch. An access has the time at which it is made.
using Time = std::uint32_t;

/// A bit for each lane of a subgroup.
using LaneMask = std::uint32_t;

class Ordering {
 public:
  Ordering(const ir::Kernel& kernel, const Grid& grid) : kernel_(kernel), grid_(grid) {}

  void start_workgroup();
  /// The invocations that are not active skip the barrier. They count as arrived, and must never reach another.
  void barrier(const ir::Instruction& barrier, const Invocations& active);
  /// For the active invocations of one subgroup.
  void subgroup_barrier(std::span<const Invocation> active);

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] bool is_of_this_workgroup(Time time) const { return time >= starts_.back(); }
  [[nodiscard]] std::uint64_t workgroup_at(Time time) const;

  /// Those of a subgroup's `lanes` whose accesses at `time` come before what `invocation` does now.
  [[nodiscard]] LaneMask before(Invocation invocation, Time time, std::uint32_t subgroup, LaneMask lanes) const;

 private:
  struct Skip {
    const ir::Instruction* barrier = nullptr;
    Invocation waiting = 0;  ///< One that reached it.
  };

  struct Clock {
    /// Of the last barrier that it reached, or else the first that it skipped. A barrier orders what two invocations do
    /// only if both have arrived at it.
    Time arrival = 0;
    /// For each lane of its subgroup: the accesses before this time are ordered by subgroup barriers.
    std::array<Time, ir::subgroup_size> lanes = {};
    Skip skip;
  };

  void tick();

  const ir::Kernel& kernel_;
  const Grid& grid_;
  Time now_ = 0;
  std::vector<Time> starts_;  ///< Of each workgroup so far.
  std::vector<Clock> clocks_;
};

}  // namespace samebits::reference
