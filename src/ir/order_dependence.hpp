// Finds what makes a kernel's result depend on the order in which its invocations run.
#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace samebits::ir {

/// Whether an operation reads and writes a place in one step.
inline bool is_atomic(Op op) { return is_access(op) && kind(op) == Kind::Write && op != Op::Store; }

/// Every atomic but those on integers that commute and whose result has no use. A kernel that has none, and no race, is
/// reproducible. The pointers are into `kernel`, in the order of its text.
std::vector<const Instruction*> order_dependent_instructions(const Kernel& kernel);

}  // namespace samebits::ir
