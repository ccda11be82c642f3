// Runs of loads or stores that a writer may merge into one wide access.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::ir {

/// Whether `next` does what `access` does, one scalar further on. Their guards may differ, and so may their
/// types, but not in size.
inline bool continues_run(const Kernel& kernel, const Instruction& access, const Instruction& next) {
  if (next.op != access.op || (access.op != Op::Load && access.op != Op::Store)) return false;
  const Type type = kernel.accessed_type(access);
  Attributes further = access.attributes;
  further.offset += byte_size(type);
  // A bool is left alone, since it could be the next one's guard.
  return next.operands[0] == access.operands[0] && next.attributes == further && further.offset != 0 &&
         bit_width(kernel.accessed_type(next)) == bit_width(type) && type != Type::Bool;
}

/// The longest run of at most `most` accesses at the start of `instructions`.
inline std::span<const Instruction> access_run(const Kernel& kernel, std::span<const Instruction> instructions,
                                               std::size_t most) {
  std::size_t count = 1;
  while (count < std::min(most, instructions.size()) &&
         continues_run(kernel, instructions[count - 1], instructions[count]))
    ++count;
  return instructions.first(count);
}

}  // namespace samebits::ir
