// Holds each value for each invocation of a workgroup.
#include "reference/registers.hpp"

#include <algorithm>

namespace samebits::reference {

Registers::Registers(const ir::Kernel& kernel) : invocations_(kernel.invocations()), rows_(kernel.value_count()) {
  std::size_t rows = assign(kernel.body, 0);
  for (const ir::Routine& routine : kernel.routines) rows = assign(routine.body, rows);
  bits_.resize(rows * invocations_);
  for (std::uint32_t id = 0; id < kernel.value_count(); ++id) {
    const auto constant = kernel.constant_bits(ir::Value{id});
    if (!constant) continue;
    rows_[id] = rows++;
    bits_.resize(rows * invocations_, *constant);
  }
}

std::size_t Registers::assign(const ir::Region& region, std::size_t first) {
  std::size_t end = first;
  for (const ir::Value parameter : region.parameters) rows_[index(parameter)] = first++;
  for (const ir::Instruction& instruction : region.instructions) {
    for (const ir::Value result : instruction.results) rows_[index(result)] = first++;
    for (const ir::Region& inner : instruction.regions) end = std::max(end, assign(inner, first));
  }
  return std::max(end, first);
}

}  // namespace samebits::reference
