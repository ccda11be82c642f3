// Finds the loads and stores of a binding that can be one wide access.
#include "codegen/cuda/runs.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace samebits::codegen::cuda {
namespace {

using ir::Instruction;
using ir::Op;
using Order = std::vector<const Instruction*>;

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

/// Whether an instruction neither writes, waits nor leaves, and holds nothing that does.
bool only_computes(const Instruction& instruction) {
  const auto has_effect = [](const Instruction& each) {
    return !ir::is_pure(each.op) && each.op != Op::Load && each.op != Op::If && each.op != Op::Yield;
  };
  return !has_effect(instruction) && std::ranges::none_of(instruction.regions, [&](const ir::Region& region) {
    return ir::any_instruction(region, has_effect);
  });
}

/// The instructions, with each load moved up to the load that it continues, if that has the same guard. Shaders often
/// read v.xyz, compute, and only then read v.w.
Order gather_loads(const ir::Kernel& kernel, const ir::Region& region) {
  Order order;
  std::ptrdiff_t passable = 0;  // How many at the end of `order` only compute.
  for (const Instruction& next : region.instructions) {
    auto place = order.rbegin();
    if (next.op == Op::Load) {
      const auto limit = order.rbegin() + std::min<std::ptrdiff_t>(passable, look_ahead);
      const auto partner = std::find_if(order.rbegin(), limit, [&](const Instruction* last) {
        return continues(kernel, *last, next) && last->operands == next.operands;
      });
      if (partner != limit) place = partner;
    }
    order.insert(place.base(), &next);
    passable = only_computes(next) ? passable + 1 : 0;
  }
  return order;
}

/// The longest run that starts with the first instruction. It can be put off past whatever is pure and does not use it.
Step run_from(const ir::Kernel& kernel, std::span<const Instruction* const> instructions) {
  const Instruction& first = *instructions.front();
  Step run = {&first};
  if ((first.op != Op::Load && first.op != Op::Store) || !ir::is_binding(kernel[first.attributes.memory].space))
    return run;

  const std::size_t most = alignment(kernel, first) / ir::byte_size(kernel.accessed_type(first));
  for (const Instruction* next : instructions.first(std::min(instructions.size(), look_ahead)).subspan(1)) {
    if (run.size() >= most || uses(*next, run)) break;
    if (continues(kernel, *run.back(), *next)) {
      run.push_back(next);
    } else if (!ir::is_pure(next->op)) {
      break;
    }
  }
  run.resize(std::bit_floor(run.size()));
  return run;
}

}  // namespace

std::vector<Step> group_runs(const ir::Kernel& kernel, const ir::Region& region) {
  const Order order = gather_loads(kernel, region);
  std::vector<Step> steps;
  for (auto next = order.begin(); next != order.end(); ++next) {
    Step run = run_from(kernel, {next, order.end()});
    for (; *next != run.back(); ++next)
      if (std::ranges::find(run, *next) == run.end()) steps.push_back({*next});
    steps.push_back(std::move(run));
  }
  return steps;
}

}  // namespace samebits::codegen::cuda
