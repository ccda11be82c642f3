// Brings the scalars of a vector access together, so that a writer can merge them.
#include <algorithm>

#include "ir/access_run.hpp"
#include "passes/passes.hpp"

namespace samebits::passes {

using namespace ir;

namespace {

/// How far a load may move, in instructions. It keeps the pass linear.
constexpr std::ptrdiff_t reach = 256;

/// Whether an instruction neither writes, waits nor leaves, and holds nothing that does.
bool only_computes(const Instruction& instruction) {
  const auto has_effect = [](const Instruction& step) {
    return !is_pure(step.op) && step.op != Op::Load && step.op != Op::If && step.op != Op::Yield &&
           step.op != Op::GangAny && step.op != Op::GuardedCall;
  };
  return !has_effect(instruction) && std::ranges::none_of(instruction.regions, [&](const Region& region) {
    return any_instruction(region, has_effect);
  });
}

/// Moves each load up to the one that it continues under the same guard. Shaders often read v.xyz, compute, and only
/// then read v.w.
void raise_loads(const Kernel& kernel, std::vector<Instruction>& instructions) {
  std::ptrdiff_t passable = 0;  // how many instructions before `load` only compute
  for (auto load = instructions.begin(); load != instructions.end(); ++load) {
    const std::reverse_iterator previous(load);
    const auto limit = previous + (load->op == Op::Load ? std::min(passable, reach) : 0);
    const auto partner = std::find_if(previous, limit, [&](const Instruction& earlier) {
      return continues_run(kernel, earlier, *load) && earlier.operands == load->operands;
    });
    passable = only_computes(*load) ? passable + 1 : 0;
    if (partner != limit) std::rotate(partner.base(), load, load + 1);
  }
}

/// Holds each run back while the pure instructions between its members, their guards and NaN fixes, go ahead.
void close_gaps(const Kernel& kernel, std::vector<Instruction>& instructions) {
  std::vector<Instruction> run;
  const auto can_wait_for = [&](const Instruction& next) {
    const auto is_needed = [&](const Instruction& access) {
      return std::ranges::find_first_of(next.operands, access.results) != next.operands.end();
    };
    return std::ssize(run) < reach && (is_pure(next.op) || continues_run(kernel, run.back(), next)) &&
           std::ranges::none_of(run, is_needed);
  };
  for (Instruction& next : std::exchange(instructions, {})) {
    if (!run.empty() && !can_wait_for(next)) {
      std::ranges::move(run, std::back_inserter(instructions));
      run.clear();
    }
    (next.op == Op::Load || next.op == Op::Store ? run : instructions).push_back(std::move(next));
  }
}

void group(const Kernel& kernel, Region& region) {
  raise_loads(kernel, region.instructions);
  close_gaps(kernel, region.instructions);
  for (Instruction& instruction : region.instructions)
    for (Region& inner : instruction.regions) group(kernel, inner);
}

}  // namespace

Kernel group_accesses(Kernel kernel) {
  group(kernel, kernel.body);
  return kernel;
}

}  // namespace samebits::passes
