// Which values and memories a kernel uses.
#include "ir/usage.hpp"

namespace samebits::ir {

std::vector<bool> used_values(const Kernel& kernel) {
  std::vector<bool> used(kernel.value_count());
  for_each_instruction(kernel, [&](const Instruction& instruction) {
    for (const Value operand : instruction.operands) used[index(operand)] = true;
  });
  return used;
}

std::vector<MemoryUse> memory_uses(const Kernel& kernel) {
  std::vector<MemoryUse> uses(kernel.memories.size());
  for_each_instruction(kernel, [&](const Instruction& instruction) {
    if (!operation(instruction.op).has('m')) return;
    MemoryUse& use = uses[index(instruction.attributes.memory)];
    use.used = true;
    use.written |= kind(instruction.op) == Kind::Write;
  });
  return uses;
}

}  // namespace samebits::ir
