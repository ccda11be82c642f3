// Bridges the two rules of scope: in SPIR-V a value is visible wherever its definition dominates, in the IR only to the
// end of its region.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::frontend {

/// Passes each value that is used outside its region through a private variable.
void spill_escaping_values(ir::Kernel& kernel, ir::Region& body);

}  // namespace samebits::frontend
