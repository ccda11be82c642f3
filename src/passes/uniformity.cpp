// Uniformity analysis: everything is uniform until a scan of the kernel shows otherwise.
#include "passes/uniformity.hpp"

#include <algorithm>

namespace samebits::passes {

bool runs_in_lockstep(const Instruction& instruction, Lockstep lockstep) {
  return lockstep == Lockstep::Everything || holds(instruction, Kind::Workgroup) ||
         (lockstep != Lockstep::Barriers && holds(instruction, Kind::Subgroup));
}

Uniformity::Uniformity(const Kernel& kernel, Lockstep lockstep)
    : kernel_(kernel),
      lockstep_(lockstep),
      joins_(kernel),
      varying_(kernel.value_count()),
      divergent_(kernel.label_count()),
      loses_(kernel.label_count()) {
  // An inactive invocation might never finish a loop, so it skips those that are not in lockstep.
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (instruction.op == Op::Loop && !runs_in_lockstep(instruction, lockstep))
      divergent_[index(instruction.attributes.label)] = true;
  });
  while (std::exchange(changed_, false)) scan(kernel.body);
}

void Uniformity::mark(std::vector<bool>& facts, std::size_t position) {
  changed_ |= !facts[position];
  facts[position] = true;
}

void Uniformity::scan(const Region& region) {
  for (const Instruction& instruction : region.instructions) {
    const auto targets = joins_.targets(instruction);
    for (std::size_t i = 0; i < targets.size(); ++i)
      if (!is_uniform(instruction.operands[i])) mark(varying_, index(targets[i]));

    const Label label = instruction.attributes.label;
    if (instruction.op == Op::Break) scan_break(label);
    if (instruction.op == Op::If && !is_uniform(instruction.operands[0])) mark(divergent_, index(label));
    for (const Region& inner : instruction.regions) {
      enclosing_.push_back(label);
      scan(inner);
      enclosing_.pop_back();
    }
    if (!instruction.results.empty() && is_varying(instruction))
      for (const Value result : instruction.results) mark(varying_, index(result));
  }
}

void Uniformity::scan_break(Label target) {
  const std::span crossed(std::ranges::find(enclosing_, target) + 1, enclosing_.end());
  if (std::ranges::any_of(crossed, [&](Label label) { return is_divergent(label); })) mark(divergent_, index(target));
  if (is_divergent(target))
    for (const Label label : crossed) mark(loses_, index(label));
}

bool Uniformity::is_varying(const Instruction& instruction) const {
  if (instruction.is_construct()) return is_divergent(instruction);
  const bool among_workgroup = spans_workgroup(lockstep_);
  const bool is_one_thread = lockstep_ == Lockstep::Everything;
  if (among_workgroup && kind(instruction.op) == Kind::Subgroup) return true;
  if (kind(instruction.op) == Kind::Write) return true;

  switch (instruction.op) {
    case Op::LocalId:
    case Op::LocalIndex:
    case Op::SubgroupId:
    case Op::SubgroupLane:
    case Op::GangLane:
    case Op::Scan: return true;
    case Op::Gang: return among_workgroup;
    case Op::Ballot:
    case Op::GangAny:
    case Op::GangFirst:
    case Op::WorkgroupAny: return false;
    case Op::Reduce: return instruction.attributes.number != subgroup_size;
    case Op::Shuffle: return !is_uniform(instruction.operands[1]);
    case Op::Call:
      if (!is_one_thread) return true;  // it may hold a loop
      break;
    case Op::Load: {
      // Separate threads may read one writable place at different times.
      const Memory& memory = kernel_[instruction.attributes.memory];
      if (memory.space == Space::Private || (memory.is_writable() && !is_one_thread)) return true;
      break;
    }
    default: break;
  }
  return !std::ranges::all_of(instruction.operands, [&](Value operand) { return is_uniform(operand); });
}

}  // namespace samebits::passes
