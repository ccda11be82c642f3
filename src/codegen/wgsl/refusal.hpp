// How the WGSL writer refuses a kernel.
#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace samebits::codegen::wgsl {

[[noreturn]] inline void refuse(const ir::Kernel& kernel, ir::Location location, const std::string& what) {
  throw Error(ErrorKind::BadInput, "WGSL cannot express " + what, kernel.source(location));
}

/// A memory has no source line of its own.
inline ir::Location first_use(const ir::Kernel& kernel, ir::MemoryId memory) {
  ir::Location first;
  ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
    const bool names_it = ir::operation(instruction.op).has('m') && instruction.attributes.memory == memory;
    if (names_it && first.line == 0) first = instruction.location;
  });
  return first;
}

}  // namespace samebits::codegen::wgsl
