// From the blocks and calls of SPIR-V to the nested regions of the IR.
#pragma once

#include "frontend/importer.hpp"

namespace samebits::frontend {

/// The functions that `root` can reach, itself included, each after those it calls. Refuses recursion, and a program
/// that inlining would take past the limits.
std::vector<const Function*> reachable_functions(Importer& in, Id root);

/// Emits the body of a function, with its calls inlined, and gives what it returns. A value may then be used outside
/// the region that defines it, which `spill_escaping_values` mends.
Object inline_function(Importer& in, const Function& function, std::span<const Object> arguments);

}  // namespace samebits::frontend
