// Finds the loads and stores of a binding that can be one wide access.
#include "codegen/cuda/runs.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace samebits::codegen::cuda {
namespace {

using ir::Instruction;
using ir::Op;

constexpr std::uint32_t widest_access = 16;
constexpr std::size_t look_ahead = 256;  ///< In instructions. It keeps the search linear.

/// The largest power of two, up to the widest access, that divides the address whatever the index.
std::uint32_t alignment(const ir::Kernel& kernel, const Instruction& access) {
  const ir::Attributes& at = access.attributes;
  const auto index = kernel.constant_bits(access.operands[0]);
  const std::uint64_t moving_bits = index ? *index * at.stride + at.offset : at.stride | at.offset;
  return 1U << std::countr_zero(moving_bits | widest_access);
}

bool continues(const ir::Kernel& kernel, const Instruction& last, const Instruction& next) {
  if (next.op != last.op || next.operands[0] != last.operands[0]) return false;
  const std::uint32_t size = ir::byte_size(kernel.accessed_type(last));
  ir::Attributes expected = last.attributes;
  expected.offset += size;
  return next.attributes == expected && expected.offset != 0 && ir::byte_size(kernel.accessed_type(next)) == size;
}

bool uses(const Instruction& instruction, const Step& run) {
  return std::ranges::any_of(run, [&](const Instruction* member) {
    return std::ranges::find_first_of(instruction.operands, member->results) != instruction.operands.end();
  });
}

/// The longest run that starts with the first instruction. It can be put off past whatever is pure and does not use it.
Step run_from(const ir::Kernel& kernel, std::span<const Instruction> instructions) {
  const Instruction& first = instructions.front();
  Step run = {&first};
  if ((first.op != Op::Load && first.op != Op::Store) || !ir::is_binding(kernel[first.attributes.memory].space))
    return run;

  const std::size_t most = alignment(kernel, first) / ir::byte_size(kernel.accessed_type(first));
  for (const Instruction& next : instructions.first(std::min(instructions.size(), look_ahead)).subspan(1)) {
    if (run.size() >= most || uses(next, run)) break;
    if (continues(kernel, *run.back(), next)) {
      run.push_back(&next);
    } else if (!ir::is_pure(next.op)) {
      break;
    }
  }
  run.resize(std::bit_floor(run.size()));
  return run;
}

}  // namespace

std::vector<Step> group_runs(const ir::Kernel& kernel, const ir::Region& region) {
  const std::span<const Instruction> instructions = region.instructions;
  std::vector<Step> steps;
  for (std::size_t start = 0; start < instructions.size();) {
    Step run = run_from(kernel, instructions.subspan(start));
    for (; &instructions[start] != run.back(); ++start)
      if (std::ranges::find(run, &instructions[start]) == run.end()) steps.push_back({&instructions[start]});
    steps.push_back(std::move(run));
    ++start;
  }
  return steps;
}

}  // namespace samebits::codegen::cuda
