// Barriers and atomics.
#include "frontend/images.hpp"
#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;
using Semantics = spv::MemorySemanticsMask;

/// The fences that an instruction needs. Within a workgroup none is: its barriers order all memory.
struct Fences {
  bool before = false;
  bool after = false;
};

Fences fences(Importer& in, Id scope_id, Id semantics_id) {
  const auto scope = static_cast<spv::Scope>(in.number(scope_id));
  const auto semantics = static_cast<Semantics>(in.number(semantics_id));
  const auto has = [&](Semantics bits) { return (semantics & bits) != Semantics::MaskNone; };
  if (scope == spv::Scope::Workgroup || scope == spv::Scope::Subgroup || scope == spv::Scope::Invocation) return {};
  if (!has(Semantics::UniformMemory | Semantics::ImageMemory)) return {};
  const bool both = has(Semantics::AcquireRelease | Semantics::SequentiallyConsistent);
  return {.before = both || has(Semantics::Release), .after = both || has(Semantics::Acquire)};
}

Values fenced(Emitter& b, Fences fences, const std::function<Values()>& action) {
  if (fences.before) b.emit(Op::Fence);
  Values results = action();
  if (fences.after) b.emit(Op::Fence);
  return results;
}

std::optional<Op> combiner(spv::Op op) {
  switch (op) {
    case OpAtomicIAdd: return Op::Add;
    case OpAtomicSMin: return Op::SMin;
    case OpAtomicUMin: return Op::UMin;
    case OpAtomicSMax: return Op::SMax;
    case OpAtomicUMax: return Op::UMax;
    case OpAtomicAnd: return Op::And;
    case OpAtomicOr: return Op::Or;
    case OpAtomicXor: return Op::Xor;
    case OpAtomicFAddEXT: return Op::FAdd;
    case OpAtomicFMinEXT: return Op::FMin;
    case OpAtomicFMaxEXT: return Op::FMax;
    default: return std::nullopt;
  }
}

/// An atomic that changes nothing. A workgroup array of floats cannot be read as integers, so there it adds -0.
Value atomic_load(Emitter& b, const ir::Address& address, Type type) {
  const ir::Memory& memory = b.kernel()[address.memory];
  if (!memory.is_writable()) return b.load(type, address);
  if (ir::is_float(type) && !ir::is_binding(memory.space))
    return b.atomic(Op::Atomic, address, {b.real(type, -0.0)}, Op::FAdd);
  return b.reinterpret(b.atomic(Op::Atomic, address, {b.zero(ir::integer_type(ir::bit_width(type)))}, Op::Or), type);
}

Value atomic(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  const Place& place = in.place(instruction[0]);
  const Type type = place.type->scalar;
  if (ir::bit_width(type) < 32) b.refuse_feature("atomics of fewer than 32 bits");
  const ir::Address address =
      place.variable->space == ir::Space::Image ? texel_address(b, place) : addresses(b, place)[0];
  if (instruction.op == OpAtomicLoad) return atomic_load(b, address, type);
  if (!b.kernel()[address.memory].is_writable()) b.refuse("an atomic writes to a variable that is read-only");

  const auto operand = [&](std::size_t i) { return in.scalar(instruction[i]); };
  const auto add = [&](Value amount) { return b.atomic(Op::Atomic, address, {amount}, Op::Add); };
  if (const auto combine = combiner(instruction.op)) return b.atomic(Op::Atomic, address, {operand(3)}, *combine);
  switch (instruction.op) {
    case OpAtomicIIncrement: return add(b.constant(type, 1));
    case OpAtomicIDecrement: return add(b.constant(type, ir::all_ones(type)));
    case OpAtomicISub: return add(b(Op::Sub, b.zero(type), operand(3)));
    case OpAtomicStore:
    case OpAtomicExchange: return b.atomic(Op::Exchange, address, {operand(3)});
    default: return b.atomic(Op::CompareExchange, address, {operand(5), operand(4)});
  }
}

}  // namespace

std::optional<Values> import_synchronization(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  if (instruction.op == OpMemoryBarrier) {
    const Fences needed = fences(in, instruction[0], instruction[1]);
    return needed.before || needed.after ? b.emit(Op::Fence) : Values{};
  }
  if (instruction.op == OpControlBarrier) {
    const bool is_subgroup = static_cast<spv::Scope>(in.number(instruction[0])) == spv::Scope::Subgroup;
    return fenced(b, fences(in, instruction[1], instruction[2]),
                  [&] { return b.emit(is_subgroup ? Op::SubgroupBarrier : Op::Barrier); });
  }
  if (!combiner(instruction.op) && (instruction.op < OpAtomicLoad || instruction.op > OpAtomicXor)) return std::nullopt;
  return fenced(b, fences(in, instruction[1], instruction[2]), [&] { return Values{atomic(in, instruction)}; });
}

}  // namespace samebits::frontend
