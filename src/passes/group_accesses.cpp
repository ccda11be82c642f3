// The scalars of a vector access start out adjacent, and then their guards and NaN fixes come between them.
#include <algorithm>

#include "ir/access_run.hpp"
#include "passes/passes.hpp"

namespace samebits::passes {

using namespace ir;

namespace {

/// Holds each run of accesses back while pure instructions that do not need it go ahead.
void group(const Kernel& kernel, Region& region) {
  std::vector<Instruction> run;
  const auto needs_run = [&](const Instruction& instruction) {
    return std::ranges::any_of(run, [&](const Instruction& access) {
      return std::ranges::find_first_of(instruction.operands, access.results) != instruction.operands.end();
    });
  };
  for (Instruction& instruction : std::exchange(region.instructions, {})) {
    for (Region& inner : instruction.regions) group(kernel, inner);
    const bool can_pass = is_pure(instruction.op) || (!run.empty() && continues_run(kernel, run.back(), instruction));
    if (!can_pass || needs_run(instruction)) {
      std::ranges::move(run, std::back_inserter(region.instructions));
      run.clear();
    }
    (instruction.op == Op::Load || instruction.op == Op::Store ? run : region.instructions)
        .push_back(std::move(instruction));
  }
}

}  // namespace

Kernel group_accesses(Kernel kernel) {
  group(kernel, kernel.body);
  return kernel;
}

}  // namespace samebits::passes
