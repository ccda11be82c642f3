// The part of the verifier that checks a kernel's memories, apart from any instruction.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::ir {

/// The lengths of the arrays must be known to be i32 values.
void verify_memories(const Kernel& kernel);

}  // namespace samebits::ir
