// Which values and memories a kernel uses.
#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace samebits::ir {

/// For each value, whether any instruction has it as an operand.
std::vector<bool> used_values(const Kernel& kernel);

struct MemoryUse {
  bool used = false;     ///< Some instruction names it, if only to ask for its size.
  bool written = false;  ///< By a store, an atomic or a clear.
};

/// For each of `Kernel::memories`, what the instructions do with it.
std::vector<MemoryUse> memory_uses(const Kernel& kernel);

}  // namespace samebits::ir
