// Finds the loads and stores of a binding that can be one wide access.
#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace samebits::codegen::cuda {

/// One instruction; or a run of loads, or of stores, whose scalars follow each other in a binding and together are a
/// power of two of bytes, at most 16, and aligned to that. Each keeps its own guard.
using Step = std::vector<const ir::Instruction*>;

/// The instructions of a region, with the members of each run brought together. NVIDIA's compiler merges neighbouring
/// accesses to workgroup memory by itself, and never those to a binding, whose alignment it does not know.
std::vector<Step> group_runs(const ir::Kernel& kernel, const ir::Region& region);

}  // namespace samebits::codegen::cuda
