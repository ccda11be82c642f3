// A rough measure of code, for the passes that weigh a branch or a loop against straight lines.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::passes {

/// About the machine instructions of an operation, without its regions.
inline std::uint64_t cost(ir::Op op) {
  using enum ir::Op;
  if (op == Yield || op == Break || op == Block || op == Bitcast) return 0;
  if (op == Call || op == GuardedCall || op == Loop || ir::kind(op) == ir::Kind::Elementary) return 40;
  if (op == FDiv || op == Sqrt || op == UDiv || op == SDiv || op == URem || op == SRem) return 8;
  return ir::is_access(op) ? 4 : 1;
}

inline std::uint64_t cost(const ir::Region& region) {
  std::uint64_t total = 0;
  ir::for_each_instruction(region, [&](const ir::Instruction& instruction) { total += cost(instruction.op); });
  return total;
}

}  // namespace samebits::passes
