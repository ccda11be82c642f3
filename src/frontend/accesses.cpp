// The instructions that make pointers, and load and store through them.
#include <algorithm>

#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;

Place access_chain(Importer& in, const Instruction& instruction) {
  Place place = in.place(instruction[0]);
  for (const Id index : instruction.from(1)) {
    if (place.type->kind == DataType::Kind::Struct)
      place = part(in.b, std::move(place), in.number(index));
    else
      place = element(in.b, std::move(place), in.scalar(index), in.type_of(index).is_signed);
  }
  return place;
}

/// Whether all that happens to a loaded value is that the next instruction stores it, as in `a = b`.
bool is_only_copied(const Module& module, const Instruction& load) {
  const auto rest = std::span(module.instructions).subspan(&load - module.instructions.data() + 1);
  if (rest[0].op != OpStore || rest[0][1] != load.result) return false;
  const auto mentions = [&](const Instruction& user) { return std::ranges::count(user.operands, load.result) != 0; };
  for (const Instruction& later : rest.subspan(1)) {
    if (later.op == OpFunctionEnd) break;
    if (mentions(later)) return false;
  }
  // Only a phi can use a value that is defined further down.
  for (const Instruction* earlier = &load; earlier->op != OpFunction; --earlier)
    if (earlier->op == OpPhi && mentions(*earlier)) return false;
  return true;
}

/// The whole elements between the start of a runtime array and the end of its binding.
Value array_length(Emitter& b, const Place& block, std::uint32_t member) {
  const Field& array = block.type->fields.at(member);
  const Value bytes = b.apply(Op::Size, {}, {.memory = block.variable->binding});
  const Value start = b.i32(array.offset);
  const Value rest = array.offset == 0 ? bytes : b(Op::Sub, b(Op::UMax, bytes, start), start);
  return b(Op::UDiv, rest, b.i32(array.type->array_stride));
}

}  // namespace

std::optional<Object> import_access(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  switch (instruction.op) {
    case OpAccessChain:
    case OpInBoundsAccessChain: return access_chain(in, instruction);
    case OpLoad: {
      const Place& place = in.place(instruction[0]);
      return place.type->is_large && is_only_copied(in.module, instruction) ? view(b, place) : load(b, place);
    }
    case OpStore: store(b, in.place(instruction[0]), in.object(instruction[1])); return Values{};
    case OpCopyMemory: store(b, in.place(instruction[0]), view(b, in.place(instruction[1]))); return Values{};
    case OpArrayLength: return Values{array_length(b, in.place(instruction[0]), instruction[1])};
    case OpPtrAccessChain:
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff: b.refuse_feature("variable pointers");
    default: return std::nullopt;
  }
}

}  // namespace samebits::frontend
