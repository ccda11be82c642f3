// Invocations and workgroups: their numbers, and their names in a finding.
#include "reference/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace samebits::reference {
namespace {

std::string coordinates(const Grid::Point& point, const Grid::Point& extent) {
  if (extent[2] > 1) return fmt::format("({}, {}, {})", point[0], point[1], point[2]);
  return extent[1] > 1 ? fmt::format("({}, {})", point[0], point[1]) : fmt::to_string(point[0]);
}

}  // namespace

Grid::Grid(const ir::Kernel& kernel, ir::Groups groups) : groups_(groups) {
  std::ranges::transform(kernel.workgroup_size, size_.begin(), [&](ir::Value side) { return kernel.number(side); });
}

Grid::Point Grid::point(std::uint64_t number, const Point& extent) {
  return {static_cast<std::uint32_t>(number % extent[0]), static_cast<std::uint32_t>(number / extent[0] % extent[1]),
          static_cast<std::uint32_t>(number / extent[0] / extent[1])};
}

std::string Grid::name(Invocation invocation, std::uint64_t workgroup) const {
  return fmt::format("invocation {} of workgroup {}", coordinates(local_id(invocation), size_),
                     coordinates(group_id(workgroup), groups_));
}

std::string line_of(const ir::Kernel& kernel, const ir::Instruction& instruction) {
  return instruction.location.line == 0 ? "an unknown line" : kernel.source(instruction.location).text();
}

}  // namespace samebits::reference
