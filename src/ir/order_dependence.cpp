// Finds what makes a kernel's result depend on the order in which its invocations run.
#include "ir/order_dependence.hpp"

#include "ir/usage.hpp"

namespace samebits::ir {

std::vector<const Instruction*> order_dependent_instructions(const Kernel& kernel) {
  const std::vector<bool> used = used_values(kernel);
  std::vector<const Instruction*> found;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (!is_atomic(instruction.op)) return;
    const bool commutes = instruction.op == Op::Atomic && is_integer(kernel.accessed_type(instruction));
    if (!commutes || used[index(instruction.result())]) found.push_back(&instruction);
  });
  return found;
}

}  // namespace samebits::ir
