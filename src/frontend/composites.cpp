// The instructions that build, take apart, copy and choose between values of any type.
#include <algorithm>

#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;

Object construct(Importer& in, const DataType& type, Words parts) {
  if (type.is_large) {
    const Place place = temporary(in.b, "composite", type);
    for (std::uint32_t i = 0; i < parts.size(); ++i) store(in.b, part(in.b, place, i), in.object(parts[i]));
    return place;
  }
  Values scalars;
  for (const Id id : parts) scalars.insert(scalars.end(), in.values(id).begin(), in.values(id).end());
  return scalars;
}

Place descend(Emitter& b, Place place, Words path) {
  for (const std::uint32_t i : path) place = part(b, std::move(place), i);
  return place;
}

/// The scalars of a composite that a path leads to.
std::span<Value> descend(std::span<Value> scalars, const DataType* type, Words path) {
  for (const std::uint32_t i : path) {
    scalars = scalars.subspan(type->scalars_before(i), type->part(i).scalars.size());
    type = &type->part(i);
  }
  return scalars;
}

Object extract(Importer& in, Id composite, Words path) {
  const DataType& type = in.type_of(composite);
  if (type.is_large) return view(in.b, descend(in.b, in.place(composite), path));
  Values scalars = in.values(composite);
  const std::span<Value> found = descend(scalars, &type, path);
  return Values(found.begin(), found.end());
}

Object insert(Importer& in, Id value, Id composite, Words path) {
  const DataType& type = in.type_of(composite);
  if (type.is_large) {
    const Place place = temporary(in.b, "composite", type);
    store(in.b, place, in.object(composite));
    store(in.b, descend(in.b, place, path), in.object(value));
    return place;
  }
  Values scalars = in.values(composite);
  const std::span<Value> replaced = descend(scalars, &type, path);
  for (std::size_t i = 0; i < replaced.size(); ++i) replaced[i] = in.values(value).at(i);
  return scalars;
}

Values shuffle(Importer& in, const Instruction& instruction) {
  Values both = in.values(instruction[0]);
  both.insert(both.end(), in.values(instruction[1]).begin(), in.values(instruction[1]).end());
  Values chosen;
  for (const std::uint32_t i : instruction.from(2)) chosen.push_back(in.b.choose(in.b.i32(i), both));
  return chosen;
}

Values insert_dynamic(Emitter& b, Values vector, Value component, Value index) {
  for (std::size_t i = 0; i < vector.size(); ++i)
    vector[i] = b(Op::Select, b(Op::Eq, index, b.integer_like(index, i)), component, vector[i]);
  return vector;
}

Object select(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  const DataType& type = in.type(instruction.type);
  if (!type.is_plain) b.refuse_feature("variable pointers, or a choice between images");
  Values conditions = in.values(instruction[0]);
  if (type.is_large) {
    const Place place = temporary(b, "choice", type);
    b.branch(
        conditions[0], {}, [&](ir::Label) { store(b, place, in.object(instruction[1])); },
        [&](ir::Label) { store(b, place, in.object(instruction[2])); });
    return place;
  }
  conditions.resize(type.scalars.size(), conditions[0]);
  return each([&](Value c, Value yes, Value no) { return b(Op::Select, c, yes, no); }, conditions,
              in.values(instruction[1]), in.values(instruction[2]));
}

}  // namespace

std::optional<Object> import_composite(Importer& in, const Instruction& instruction) {
  switch (instruction.op) {
    case OpNop:
    case OpAssumeTrueKHR: return Values{};
    case OpUndef:
    case OpConstantNull: return zero_object(in.b, in.type(instruction.type));
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: return in.object(instruction[0]);
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpCompositeConstruct: return construct(in, in.type(instruction.type), instruction.operands);
    case OpCompositeExtract: return extract(in, instruction[0], instruction.from(1));
    case OpCompositeInsert: return insert(in, instruction[0], instruction[1], instruction.from(2));
    case OpVectorShuffle: return shuffle(in, instruction);
    case OpVectorExtractDynamic: return Values{in.b.choose(in.scalar(instruction[1]), in.values(instruction[0]))};
    case OpVectorInsertDynamic:
      return insert_dynamic(in.b, in.values(instruction[0]), in.scalar(instruction[1]), in.scalar(instruction[2]));
    case OpSelect: return select(in, instruction);
    default: return std::nullopt;
  }
}

}  // namespace samebits::frontend
