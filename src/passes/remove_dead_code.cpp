// Dead code elimination, by marking what the kernel's effects need and sweeping the rest.
#include <unordered_set>

#include "ir/joins.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

class Liveness {
 public:
  explicit Liveness(const Kernel& kernel)
      : joins(kernel),
        values(kernel.value_count()),
        memories(kernel.memories.size()),
        routines(kernel.routines.size()),
        kernel_(kernel),
        definitions_(kernel.value_count()),
        breaks_(kernel.label_count()),
        writes_(kernel.memories.size()) {
    survey(kernel.preamble, nullptr);
    for (const Routine& routine : kernel.routines) survey(routine.body, nullptr);
    survey(kernel.body, nullptr);
    for (const Value side : kernel.workgroup_size) need(side);
    for (std::uint32_t i = 0; i < memories.size(); ++i)
      if (is_binding(kernel.memories[i].space)) need(MemoryId{i});

    while (!pending_instructions_.empty() || !pending_values_.empty()) {
      for (const Instruction* instruction : std::exchange(pending_instructions_, {})) follow(*instruction);
      for (const Value value : std::exchange(pending_values_, {})) follow(value);
    }
  }

  const Joins joins;
  std::unordered_set<const Instruction*> instructions;
  std::vector<bool> values;
  std::vector<bool> memories;
  std::vector<bool> routines;

 private:
  void survey(const Region& region, const Instruction* parent) {
    for (const Value parameter : region.parameters) definitions_[index(parameter)] = parent;
    for (const Instruction& instruction : region.instructions) {
      parents_[&instruction] = parent;
      for (const Value result : instruction.results) definitions_[index(result)] = &instruction;
      for (const Region& inner : instruction.regions) survey(inner, &instruction);
      const Op op = instruction.op;
      if (op == Op::Break) breaks_[index(instruction.attributes.label)].push_back(&instruction);
      if (op == Op::Barrier || op == Op::SubgroupBarrier || op == Op::Fence)
        need(&instruction);
      else if (kind(op) == Kind::Write)
        writes_[index(instruction.attributes.memory)].push_back(&instruction);
    }
  }

  void need(const Instruction* instruction) {
    if (instruction != nullptr && instructions.insert(instruction).second) pending_instructions_.push_back(instruction);
  }

  void need(Value value) {
    if (values[index(value)]) return;
    values[index(value)] = true;
    pending_values_.push_back(value);
  }

  void need(MemoryId memory) {
    if (memories[index(memory)]) return;
    memories[index(memory)] = true;
    if (!is_binding(kernel_[memory].space)) need(kernel_[memory].length);
    for (const Instruction* write : writes_[index(memory)]) need(write);
  }

  void follow(Value value) {
    need(definitions_[index(value)]);
    for (const Value source : joins.sources(value)) need(source);
  }

  void follow(const Instruction& instruction) {
    need(parents_[&instruction]);
    if (joins.targets(instruction).empty())
      for (const Value operand : instruction.operands) need(operand);
    if (instruction.is_construct())
      for (const Instruction* exit : breaks_[index(instruction.attributes.label)]) need(exit);
    if (operation(instruction.op).has('m')) need(instruction.attributes.memory);
    if (operation(instruction.op).has('r')) {
      routines[index(instruction.attributes.routine)] = true;
      need(&kernel_[instruction.attributes.routine].body.instructions.back());
    }
  }

  const Kernel& kernel_;
  std::vector<const Instruction*> definitions_;
  std::unordered_map<const Instruction*, const Instruction*> parents_;
  std::vector<std::vector<const Instruction*>> breaks_;  // by label
  std::vector<std::vector<const Instruction*>> writes_;  // by memory
  std::vector<const Instruction*> pending_instructions_;
  Values pending_values_;
};

/// Keeps the elements whose position passes.
template <typename Element>
void keep_if(std::vector<Element>& elements, const auto& passes) {
  std::vector<Element> kept;
  for (std::size_t i = 0; i < elements.size(); ++i)
    if (passes(i)) kept.push_back(std::move(elements[i]));
  elements = std::move(kept);
}

/// The position that each element has once the dead ones are gone.
std::vector<std::uint32_t> new_positions(const std::vector<bool>& is_live) {
  std::vector<std::uint32_t> positions;
  std::uint32_t next = 0;
  for (const bool live : is_live) positions.push_back(live ? next++ : next);
  return positions;
}

class Sweep {
 public:
  explicit Sweep(const Liveness& live)
      : live_(live), memories_(new_positions(live.memories)), routines_(new_positions(live.routines)) {}

  void operator()(Region& region) const {
    for (Instruction& instruction : region.instructions) sweep(instruction);
    keep_if(region.instructions, [&](std::size_t i) {
      return region.instructions[i].is_terminator() || live_.instructions.contains(&region.instructions[i]);
    });
  }

 private:
  /// A construct loses its own values last, because the exits inside it look at them.
  void sweep(Instruction& instruction) const {
    if (const auto targets = live_.joins.targets(instruction); !targets.empty())
      keep_if(instruction.operands, [&](std::size_t i) { return live_.values[index(targets[i])]; });
    const auto is_dead = [&](Value value) { return !live_.values[index(value)]; };
    for (Region& inner : instruction.regions) {
      (*this)(inner);
      std::erase_if(inner.parameters, is_dead);
    }
    if (instruction.is_construct()) std::erase_if(instruction.results, is_dead);

    Attributes& attributes = instruction.attributes;
    if (operation(instruction.op).has('m')) attributes.memory = MemoryId{memories_[index(attributes.memory)]};
    if (operation(instruction.op).has('r')) attributes.routine = RoutineId{routines_[index(attributes.routine)]};
  }

  const Liveness& live_;
  std::vector<std::uint32_t> memories_;
  std::vector<std::uint32_t> routines_;
};

}  // namespace

Kernel remove_dead_code(Kernel kernel) {
  const Liveness live(kernel);
  const Sweep sweep(live);
  sweep(kernel.preamble);
  for (Routine& routine : kernel.routines) sweep(routine.body);
  sweep(kernel.body);
  keep_if(kernel.memories, [&](std::size_t i) { return live.memories[i]; });
  keep_if(kernel.routines, [&](std::size_t i) { return live.routines[i]; });
  return kernel;
}

}  // namespace samebits::passes
