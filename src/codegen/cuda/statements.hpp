// Prints the instructions of one function.
#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace samebits::codegen::cuda {

/// The statements of the kernel's body or of a routine's, indented once. A routine's parameters are v0, v1 and so on,
/// and it returns several results as a struct with the members r0, r1 and so on. Memories are the caller's to declare.
std::string statements(const ir::Kernel& kernel, const ir::Region& body);

}  // namespace samebits::codegen::cuda
