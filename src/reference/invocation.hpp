// Invocations and workgroups: their numbers, and their names in a finding.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/dispatch.hpp"
#include "ir/kernel.hpp"

namespace samebits::reference {

/// A local invocation index.
using Invocation = std::uint32_t;
/// Some invocations of a workgroup, in rising order.
using Invocations = std::vector<Invocation>;

/// Numbers the invocations of a workgroup and the workgroups of a dispatch, x fastest.
class Grid {
 public:
  using Point = std::array<std::uint32_t, 3>;

  Grid(const ir::Kernel& kernel, ir::Groups groups);

  [[nodiscard]] const ir::Groups& groups() const { return groups_; }
  [[nodiscard]] std::uint64_t workgroups() const { return std::uint64_t{groups_[0]} * groups_[1] * groups_[2]; }
  [[nodiscard]] Point local_id(Invocation invocation) const { return point(invocation, size_); }
  [[nodiscard]] Point group_id(std::uint64_t workgroup) const { return point(workgroup, groups_); }

  /// "invocation 3 of workgroup (0, 1)", with as many coordinates as there are axes in use.
  [[nodiscard]] std::string name(Invocation invocation, std::uint64_t workgroup) const;

 private:
  static Point point(std::uint64_t number, const Point& extent);

  Point size_{};
  ir::Groups groups_;
};

/// "file:line", for the second place that a finding names.
std::string line_of(const ir::Kernel& kernel, const ir::Instruction& instruction);

}  // namespace samebits::reference
