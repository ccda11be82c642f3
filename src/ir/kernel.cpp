// A kernel's table of values.
#include "ir/kernel.hpp"

#include <stdexcept>

namespace samebits::ir {

Value Kernel::new_value(Type type) {
  values_.push_back({type, std::nullopt});
  return Value{static_cast<std::uint32_t>(values_.size() - 1)};
}

MemoryId Kernel::add(Memory memory) {
  memories.push_back(std::move(memory));
  return MemoryId{static_cast<std::uint32_t>(memories.size() - 1)};
}

Value Kernel::constant(Type type, Bits bits) {
  bits &= all_ones(type);
  const auto [entry, is_new] = constants_.try_emplace({type, bits});
  if (is_new) {
    entry->second = new_value(type);
    values_.back().constant = bits;
  }
  return entry->second;
}

std::vector<Type> Kernel::types(std::span<const Value> values) const {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value value : values) types.push_back(type(value));
  return types;
}

Typing Kernel::typing(const Instruction& instruction) const {
  return {type(instruction.operands.back()), type(instruction.result())};
}

Type Kernel::accessed_type(const Instruction& access) const {
  return type(access.op == Op::Load ? access.result() : access.operands.back());
}

SourceLocation Kernel::source(Location location) const {
  return {location.file < files.size() ? files[location.file] : "", location.line};
}

std::uint32_t Kernel::number(Value value) const {
  const auto bits = constant_bits(value);
  if (!bits) throw std::logic_error("the kernel has not been specialized");
  return static_cast<std::uint32_t>(*bits);
}

std::uint32_t Kernel::invocations() const {
  return number(workgroup_size[0]) * number(workgroup_size[1]) * number(workgroup_size[2]);
}

std::uint64_t Kernel::bytes(const Memory& array) const {
  return std::uint64_t{number(array.length)} * byte_size(array.element);
}

}  // namespace samebits::ir
