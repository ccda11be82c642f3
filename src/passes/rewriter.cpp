// Copies kernels, instruction by instruction.
#include "passes/rewriter.hpp"

namespace samebits::passes {

Values Copier::inline_region(const Region& region, const Values& arguments) {
  bind(region.parameters, arguments);
  visit(std::span(region.instructions).first(region.instructions.size() - 1));
  const Values& results = region.instructions.back().operands;
  return b.is_closed() ? b.zeros(in.types(results)) : mapped(results);
}

Region Copier::copy_region(const Region& region) {
  const Values parameters = b.new_values(in.types(region.parameters));
  bind(region.parameters, parameters);
  return b.region(parameters, [&] { visit(region.instructions); });
}

void Copier::visit(const Instruction& instruction) {
  if (instruction.location.line != 0) b.location = instruction.location;
  rewrite(instruction);
}

void Copier::visit(std::span<const Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    if (b.is_closed()) break;
    visit(instruction);
  }
}

void Copier::copy(const Instruction& instruction, Values operands) {
  Instruction copied{instruction.op, std::move(operands), {}, instruction.attributes, {}, b.location};
  if (instruction.is_construct()) bind(instruction.attributes.label, b.kernel().new_label());
  if (operation(instruction.op).has('l')) copied.attributes.label = mapped(instruction.attributes.label);
  for (const Region& region : instruction.regions) copied.regions.push_back(copy_region(region));
  copied.results = b.new_values(result_types(instruction));
  bind(instruction.results, copied.results);
  b.append(std::move(copied));
}

Value Copier::mapped(Value old) const {
  const auto bits = in.constant_bits(old);
  return bits ? b.constant(in.type(old), *bits) : values_[index(old)].value();
}

Values Copier::mapped(std::span<const Value> old) const {
  Values values;
  values.reserve(old.size());
  for (const Value value : old) values.push_back(mapped(value));
  return values;
}

Address Copier::address(const Instruction& access) const {
  const Attributes& at = access.attributes;
  return {at.memory, mapped(access.operands[0]), at.stride, at.offset, mapped(access.operands[1])};
}

std::vector<Type> Copier::result_types(const Instruction& instruction) const { return in.types(instruction.results); }

void Copier::bind(std::span<const Value> old, std::span<const Value> replacements) {
  for (std::size_t i = 0; i < old.size(); ++i) bind(old[i], replacements[i]);
}

Kernel Rewriter::run() {
  out.name = in.name;
  out.entry = in.entry;
  out.denormals = in.denormals;
  out.files = in.files;
  out.specializations = in.specializations;
  for (Specialization& constant : out.specializations) {
    const Value value = out.new_value(in.type(constant.value));
    bind(std::exchange(constant.value, value), value);
  }
  for (const Instruction& instruction : in.preamble.instructions) {
    b.location = instruction.location;
    copy(instruction);
  }
  b.location = {};
  for (std::size_t axis = 0; axis < 3; ++axis) out.workgroup_size[axis] = mapped(in.workgroup_size[axis]);
  out.memories = in.memories;
  for (Memory& memory : out.memories)
    if (!is_binding(memory.space)) memory.length = mapped(memory.length);
  for (const Routine& routine : in.routines)
    out.routines.push_back({routine.name, routine.results, rewrite_routine(routine.body)});
  out.body = b.region({}, [&] { rewrite_body(); });
  return std::move(out);
}

}  // namespace samebits::passes
