// The arithmetic, logic and comparisons of core SPIR-V, which work component by component.
#include <numeric>

#include "frontend/formulas.hpp"
#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;

/// An instruction that is one operation of the IR, perhaps with its operands swapped or its result negated.
struct Direct {
  Op op;
  bool swapped = false;
  bool negated = false;
};

std::optional<Direct> direct_form(spv::Op op) {
  constexpr bool swapped = true;
  constexpr bool negated = true;
  switch (op) {
    case OpIAdd: return {{Op::Add}};
    case OpISub: return {{Op::Sub}};
    case OpIMul: return {{Op::Mul}};
    case OpUDiv: return {{Op::UDiv}};
    case OpSDiv: return {{Op::SDiv}};
    case OpUMod: return {{Op::URem}};
    case OpSRem: return {{Op::SRem}};
    case OpFAdd: return {{Op::FAdd}};
    case OpFSub: return {{Op::FSub}};
    case OpFMul: return {{Op::FMul}};
    case OpFDiv: return {{Op::FDiv}};
    case OpBitwiseAnd:
    case OpLogicalAnd: return {{Op::And}};
    case OpBitwiseOr:
    case OpLogicalOr: return {{Op::Or}};
    case OpBitwiseXor: return {{Op::Xor}};
    case OpIEqual:
    case OpLogicalEqual: return {{Op::Eq}};
    case OpINotEqual:
    case OpLogicalNotEqual: return {{Op::Ne}};
    case OpULessThan: return {{Op::ULt}};
    case OpULessThanEqual: return {{Op::ULe}};
    case OpUGreaterThan: return {{Op::ULt, swapped}};
    case OpUGreaterThanEqual: return {{Op::ULe, swapped}};
    case OpSLessThan: return {{Op::SLt}};
    case OpSLessThanEqual: return {{Op::SLe}};
    case OpSGreaterThan: return {{Op::SLt, swapped}};
    case OpSGreaterThanEqual: return {{Op::SLe, swapped}};
    case OpFOrdEqual: return {{Op::FEq}};
    case OpFOrdLessThan: return {{Op::FLt}};
    case OpFOrdLessThanEqual: return {{Op::FLe}};
    case OpFOrdGreaterThan: return {{Op::FLt, swapped}};
    case OpFOrdGreaterThanEqual: return {{Op::FLe, swapped}};
    case OpFUnordNotEqual: return {{Op::FNe}};
    case OpFUnordLessThan: return {{Op::FLe, swapped, negated}};
    case OpFUnordLessThanEqual: return {{Op::FLt, swapped, negated}};
    case OpFUnordGreaterThan: return {{Op::FLe, !swapped, negated}};
    case OpFUnordGreaterThanEqual: return {{Op::FLt, !swapped, negated}};
    default: return std::nullopt;
  }
}

Value signed_modulo(Emitter& b, Value x, Value y) {
  const Value remainder = b(Op::SRem, x, y);
  const Value signs_differ = has_sign_bit(b, b(Op::Xor, remainder, y));
  const Value is_off = b(Op::And, signs_differ, b(Op::Ne, remainder, b.integer_like(x, 0)));
  return b(Op::Select, is_off, b(Op::Add, remainder, y), remainder);
}

Value less_or_greater(Emitter& b, Value x, Value y) {
  const Value less = b(Op::FLt, x, y);
  return b(Op::Or, less, b(Op::FLt, y, x));
}

/// The offset and count of a bit field, clamped so that it lies inside an integer of this type.
class BitField {
 public:
  BitField(Emitter& b, Type type, Value offset, Value count) : b_(b) {
    const auto clamped = [&](Value x) {
      return b.resize(b(Op::UMin, x, b.integer_like(x, ir::bit_width(type))), type);
    };
    const Value width = b.constant(type, ir::bit_width(type));
    offset_ = clamped(offset);
    const Value room = b(Op::Sub, width, offset_);
    count = b(Op::UMin, clamped(count), room);
    is_empty_ = b(Op::Eq, count, b.zero(type));
    others_ = b(Op::Sub, width, count);
  }

  [[nodiscard]] Value extract(Value x, Op shift_right) const {
    return unless_empty(b_(shift_right, b_(Op::Shl, x, b_(Op::Sub, others_, offset_)), others_));
  }

  [[nodiscard]] Value insert(Value x, Value field) const {
    const Value mask = unless_empty(b_(Op::Shl, b_(Op::LShr, b_.integer_like(x, ~ir::Bits{0}), others_), offset_));
    return b_(Op::Xor, x, b_(Op::And, b_(Op::Xor, x, b_(Op::Shl, field, offset_)), mask));
  }

 private:
  [[nodiscard]] Value unless_empty(Value x) const { return b_(Op::Select, is_empty_, b_.integer_like(x, 0), x); }

  Emitter& b_;
  Value offset_;
  Value others_;  ///< How many bits are not in the field.
  Value is_empty_;
};

}  // namespace

std::optional<Values> import_arithmetic(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  const auto operand = [&](std::size_t i) -> const Values& { return in.values(instruction[i]); };
  const auto result_type = [&] { return in.type(instruction.type).scalar; };
  const auto unary = [&](auto formula) { return each(formula, operand(0)); };
  const auto binary = [&](auto formula) { return each(formula, operand(0), operand(1)); };
  const auto plain = [&](Op op) { return binary([&](Value x, Value y) { return b(op, x, y); }); };
  const auto shift = [&](Op op) { return binary([&](Value x, Value n) { return b(op, x, b.resize(n, b.type(x))); }); };
  const auto remainder = [&](Op round) {
    return binary([&](Value x, Value y) { return b(Op::FSub, x, b(Op::FMul, y, b(round, b(Op::FDiv, x, y)))); });
  };
  const auto fold = [&](Op op) {
    const Values& all = operand(0);
    return Values{std::accumulate(all.begin() + 1, all.end(), all[0], [&](Value x, Value y) { return b(op, x, y); })};
  };
  const auto field = [&](std::size_t i) { return BitField(b, result_type(), operand(i)[0], operand(i + 1)[0]); };
  const auto extract = [&](Op op) { return unary([op, f = field(1)](Value x) { return f.extract(x, op); }); };
  const auto one_if_less = [&](Value x, Value y) {
    return b(Op::Select, b(Op::ULt, x, y), b.integer_like(x, 1), b.integer_like(x, 0));
  };

  if (const auto form = direct_form(instruction.op)) {
    return binary([&](Value x, Value y) {
      const Value result = form->swapped ? b(form->op, y, x) : b(form->op, x, y);
      return form->negated ? b(Op::Not, result) : result;
    });
  }
  switch (instruction.op) {
    case OpNot:
    case OpLogicalNot: return unary([&](Value x) { return b(Op::Not, x); });
    case OpSNegate: return unary([&](Value x) { return b(Op::Sub, b.integer_like(x, 0), x); });
    case OpFNegate: return unary([&](Value x) { return b(Op::FNeg, x); });
    case OpSMod: return binary([&](Value x, Value y) { return signed_modulo(b, x, y); });
    case OpFMod: return remainder(Op::Floor);
    case OpFRem: return remainder(Op::Trunc);

    case OpShiftLeftLogical: return shift(Op::Shl);
    case OpShiftRightLogical: return shift(Op::LShr);
    case OpShiftRightArithmetic: return shift(Op::AShr);
    case OpBitReverse: return unary([&](Value x) { return b(Op::BitReverse, x); });
    case OpBitCount: return unary([&](Value x) { return b.resize(b(Op::PopCount, x), result_type()); });
    case OpBitFieldUExtract: return extract(Op::LShr);
    case OpBitFieldSExtract: return extract(Op::AShr);
    case OpBitFieldInsert: return binary([f = field(2)](Value x, Value y) { return f.insert(x, y); });

    case OpIAddCarry: {
      const Values sum = plain(Op::Add);
      return scalars_of({sum, each(one_if_less, sum, operand(0))});
    }
    case OpISubBorrow: return scalars_of({plain(Op::Sub), binary(one_if_less)});
    case OpUMulExtended: return scalars_of({plain(Op::Mul), plain(Op::UMulHigh)});
    case OpSMulExtended: return scalars_of({plain(Op::Mul), plain(Op::SMulHigh)});

    case OpAny: return fold(Op::Or);
    case OpAll: return fold(Op::And);
    case OpIsNan: return unary([&](Value x) { return b(Op::FNe, x, x); });
    case OpIsInf: return unary([&](Value x) { return is_infinite(b, x); });
    case OpFOrdNotEqual: return binary([&](Value x, Value y) { return less_or_greater(b, x, y); });
    case OpFUnordEqual: return binary([&](Value x, Value y) { return b(Op::Not, less_or_greater(b, x, y)); });
    default: return std::nullopt;
  }
}

}  // namespace samebits::frontend
