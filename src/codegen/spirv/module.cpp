// Encodes instructions, and puts the sections of a module in order.
#include "codegen/spirv/module.hpp"

#include <algorithm>
#include <cstring>

#include "samebits/error.hpp"

namespace samebits::codegen::spirv {

using enum spv::Op;
using ir::Type;
using spv::Capability;

void Operands::add(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  Words packed(text.size() / 4 + 1);
  text.copy(reinterpret_cast<char*>(packed.data()), text.size());
  add(packed);
}

void append(Words& section, spv::Op op, const Operands& operands) {
  const std::size_t count = operands.words.size() + 1;
  if (count > 0xffff)
    throw Error(ErrorKind::BadInput, "a constant array is too long for SPIR-V, which takes 65532 elements; bind it");
  section.push_back(static_cast<std::uint32_t>(count << 16) | static_cast<std::uint32_t>(op));
  section.insert(section.end(), operands.words.begin(), operands.words.end());
}

Id Module::holder(Type type) {
  if (type == Type::Bool) return boolean();
  if (type == Type::F64) return real(64);
  if (type != Type::I64) return word();
  require(Capability::Int64);
  return declare(OpTypeInt, {64, 0});
}

Id Module::real(unsigned width) {
  if (width == 64) require(Capability::Float64);
  return declare(OpTypeFloat, {width});
}

bool Module::has_real(unsigned width) const { return shared_.contains(Operands(OpTypeFloat, width).words); }

Id Module::vector(Id element, std::size_t count) {
  return count == 1 ? element : declare(OpTypeVector, {element, count});
}

Id Module::declare(spv::Op op, const Operands& operands) {
  Id& id = shared_[Operands(op, operands.words).words];
  if (id == 0) id = declare_distinct(op, operands);
  return id;
}

Id Module::declare_distinct(spv::Op op, const Operands& operands) {
  const Id id = new_id();
  append(globals_, op, {id, operands.words});
  return id;
}

Id Module::constant(Type type, ir::Bits bits) {
  if (type == Type::Bool) return constant(bits != 0 ? OpConstantTrue : OpConstantFalse, boolean());
  return constant(OpConstant, holder(type), ir::bit_width(type) == 64 ? Operands(bits, bits >> 32) : Operands(bits));
}

Id Module::constant(spv::Op op, Id type, const Operands& operands) {
  Id& id = shared_[Operands(op, type, operands.words).words];
  if (id == 0) id = global(op, type, operands);
  return id;
}

Id Module::global(spv::Op op, Id type, const Operands& operands) {
  const Id id = new_id();
  append(globals_, op, {type, id, operands.words});
  return id;
}

Id Module::variable(spv::StorageClass storage, Id type, const Words& initializer) {
  return global(OpVariable, pointer(storage, type), {storage, initializer});
}

Id Module::input(spv::BuiltIn which, Id type) {
  Id& id = inputs_[which];
  if (id == 0) decorate(id = variable(spv::StorageClass::Input, type), {spv::Decoration::BuiltIn, which});
  return id;
}

void Module::name(Id id, std::string_view text) {
  constexpr std::size_t longest = 1024;
  if (!text.empty() && text.size() <= longest) append(names_, OpName, {id, text});
}

void Module::decorate_first_member(Id type, const Operands& decoration) {
  append(decorations_, OpMemberDecorate, {type, 0, decoration.words});
}

Words Module::finish(Id entry, std::string_view entry_name, const Words& functions) const {
  const std::uint32_t version = capabilities_.contains(Capability::GroupNonUniform) ? 0x10300 : 0x10000;
  Words words = {spv::MagicNumber, version, 0, bound_, 0};
  for (const Capability capability : capabilities_) append(words, OpCapability, {capability});
  if (std::ranges::any_of(capabilities_, [](Capability capability) {
        return capability >= Capability::DenormPreserve && capability <= Capability::RoundingModeRTZ;
      }))
    append(words, OpExtension, {"SPV_KHR_float_controls"});
  append(words, OpExtInstImport, {glsl_functions_, "GLSL.std.450"});
  append(words, OpMemoryModel, {spv::AddressingModel::Logical, spv::MemoryModel::GLSL450});

  Operands entry_point(spv::ExecutionModel::GLCompute, entry, entry_name);
  for (const auto& [which, variable] : inputs_) entry_point.add(variable);
  append(words, OpEntryPoint, entry_point);
  for (const Words& mode : modes_) append(words, OpExecutionMode, {entry, mode});
  return Operands(words, names_, decorations_, globals_, functions).words;
}

}  // namespace samebits::codegen::spirv
