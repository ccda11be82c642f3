// Prints the instructions of one function.
#pragma once

#include <string>

#include "codegen/wgsl/memories.hpp"

namespace samebits::codegen::wgsl {

/// The entry point's parameters are named after the queries. A routine's are v0, v1 and so on, and if it has several
/// results, they are the members r0, r1 and so on of the structure `results`.
std::string statements(const ir::Kernel& kernel, const Overrides& overrides, const Memories& memories,
                       const ir::Region& body, const std::string& results = {});

}  // namespace samebits::codegen::wgsl
