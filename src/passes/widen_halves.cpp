// f16 arithmetic through f32, which has more than twice the digits, so that the second rounding is harmless. The two
// exceptions, fma and the conversion from f64, round to odd first.
#include <algorithm>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

using enum Op;

class Widening : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (kind(op) != Kind::Arithmetic && op != FNeg && op != FAbs) return copy(instruction);
    const auto [from, to] = in.typing(instruction);
    if (from != Type::F16 && to != Type::F16) return copy(instruction);

    Values operands = mapped(instruction.operands);
    if (from == Type::F16)
      for (Value& operand : operands) operand = b.convert(FConvert, Type::F32, operand);
    const Value wide = compute(op, operands, to == Type::F16 ? Type::F32 : to);
    bind(instruction.result(), to == Type::F16 ? b.convert(FConvert, to, wide) : wide);
  }

  Value compute(Op op, const Values& x, Type result) {
    if (op == Fma) return sum_to_odd(b(FMul, x[0], x[1]), x[2]);
    if (op == FConvert && out.type(x[0]) == result) return x[0];
    if (op == FConvert && out.type(x[0]) == Type::F64) return narrow_to_odd(x[0]);
    return b.emit(op, x, {&result, 1}).front();
  }

  Value sum_to_odd(Value x, Value y) {
    const Value sum = b(FAdd, x, y);
    const Value part_of_y = b(FSub, sum, x);
    const Value lost_of_x = b(FSub, x, b(FSub, sum, part_of_y));
    const Value error =
        b(FAdd, lost_of_x, b(FSub, y, part_of_y));  // exact (Knuth's two-sum), or NaN beside an infinity
    const Value zero = b.zero(Type::F32);
    const Value is_inexact = b(FLt, zero, b(FAbs, error));
    return to_odd(sum, is_inexact, b(FLt, b(FMul, sum, error), zero));
  }

  Value narrow_to_odd(Value x) {
    const Value nearest = b.convert(FConvert, Type::F32, x);
    const Value back = b.convert(FConvert, Type::F64, nearest);
    const Value is_inexact = b(FNe, back, x);
    const Value magnitude = b(FAbs, x);
    return to_odd(nearest, is_inexact, b(FLt, magnitude, b(FAbs, back)));
  }

  /// Of the two f32 around an inexact value, the one whose last bit is set.
  Value to_odd(Value nearest, Value is_inexact, Value was_rounded_outwards) {
    const Value bits = b.convert(Bitcast, Type::I32, nearest);
    const Value truncated = b(Select, was_rounded_outwards, b(Sub, bits, b.i32(1)), bits);
    return b.convert(Bitcast, Type::F32, b(Select, is_inexact, b(Or, truncated, b.i32(1)), truncated));
  }
};

}  // namespace

Kernel widen_halves(const Kernel& kernel) { return Widening(kernel).run(); }

}  // namespace samebits::passes
