// Finds the variables that are constant tables, and gives them constant memory.
#include "frontend/tables.hpp"

#include <algorithm>

namespace samebits::frontend {

using enum spv::Op;

Tables::Tables(const Module& module) : module_(module) {
  for (const Instruction& instruction : module.globals) find_constant(instruction);
  for (const Instruction& instruction : module.instructions) follow_pointers(instruction);
}

void Tables::find_constant(const Instruction& instruction) {
  const auto is_known = [&](Id part) { return is_constant(part); };
  switch (instruction.op) {
    case OpConstantComposite:
      if (!std::ranges::all_of(instruction.operands, is_known)) return;
      [[fallthrough]];
    case OpConstant:
    case OpConstantTrue:
    case OpConstantFalse:
    case OpConstantNull:
    case OpUndef: constants_.insert(instruction.result); return;
    default: return;
  }
}

void Tables::follow_pointers(const Instruction& instruction) {
  switch (instruction.op) {
    case OpVariable: {
      const auto storage = instruction.as<spv::StorageClass>(0);
      const spv::Op pointee = module_[module_[instruction.type][1]].op;
      if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) return;
      if (pointee != OpTypeArray && pointee != OpTypeMatrix && pointee != OpTypeStruct) return;
      roots_[instruction.result] = instruction.result;
      if (instruction[1] != 0) write(instruction.result, instruction[1]);
      return;
    }
    case OpAccessChain:
    case OpInBoundsAccessChain:
      if (const auto root = roots_.find(instruction[0]); root != roots_.end())
        roots_[instruction.result] = Id{root->second};
      return;
    case OpStore: return write(instruction[0], instruction[1]);
    case OpCopyMemory: return write(instruction[0], 0);
    case OpCopyObject:
    case OpFunctionCall:
    case OpReturnValue:
    case OpExtInst:
      // The pointer goes where we do not follow it.
      for (const Id operand : instruction.from(instruction.op == OpExtInst ? 2 : 0)) write(operand, 0);
      return;
    default: return;
  }
}

void Tables::write(Id pointer, Id value) {
  const auto root = roots_.find(pointer);
  if (root == roots_.end()) return;
  const bool is_whole_table = root->second == pointer && is_constant(value) && module_[value].op == OpConstantComposite;
  const auto entry = contents_.try_emplace(root->second, value).first;
  if (!is_whole_table || entry->second != value) entry->second = 0;
}

std::optional<Id> Tables::contents(Id variable) const {
  const auto found = contents_.find(variable);
  return found == contents_.end() || found->second == 0 ? std::nullopt : std::optional(found->second);
}

/// Appends each scalar to the list of its leaf. The constant 0 stands for any part of a null or undefined one.
void Tables::fill(Id constant, const DataType& type, std::span<std::vector<ir::Bits>> leaves) const {
  static constexpr Instruction null = {.op = OpConstantNull};
  const Instruction& definition = constant == 0 ? null : module_[constant];
  if (type.kind == DataType::Kind::Scalar) {
    const ir::Bits truth = definition.op == OpConstantTrue ? 1 : 0;
    return leaves[0].push_back(definition.op == OpConstant ? literal(definition.operands) & ir::all_ones(type.scalar)
                                                           : truth);
  }
  if (type.is_plain && !type.is_large && type.scalars.empty()) return;
  for (std::size_t i = 0; i < type.parts(); ++i)
    fill(definition[i], type.part(i), type.fields.empty() ? leaves : leaves.subspan(type.fields[i].first_leaf));
}

Variable Tables::variable(Emitter& b, const std::string& name, Id constant, const DataType& type) {
  if (const auto found = by_id_.find(constant); found != by_id_.end()) return found->second;

  // Allocating comes first because it refuses what is too large to fill.
  auto& memories = b.kernel().memories;
  const std::size_t memory_count = memories.size();
  Variable table = allocate(b, name, ir::Space::Constant, type);
  for (const ir::Memory& memory : std::span(memories).subspan(memory_count)) {
    if (!b.bits(memory.length)) b.refuse_feature("a constant array of specialized length");
    b.spend(b.default_bits(memory.length));
  }
  std::vector<std::vector<ir::Bits>> data(type.leaves);
  fill(constant, type, data);

  const auto [equal, is_new] = by_value_.try_emplace({&type, data}, constant);
  if (!is_new) {
    memories.resize(memory_count);
    return by_id_[constant] = by_id_.at(equal->second);
  }
  for (std::size_t i = 0; i < data.size(); ++i)
    if (table.leaves[i].is_scalar()) memories[ir::index(table.leaves[i].memory)].data = std::move(data[i]);
  return by_id_[constant] = std::move(table);
}

}  // namespace samebits::frontend
