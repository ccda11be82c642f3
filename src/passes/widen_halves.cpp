// f16 arithmetic through f32, which has more than twice the digits, so that the second rounding is harmless. The two
// exceptions, fma and the conversion from f64, round to odd first.
#include <algorithm>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"
#include "passes/round_to_odd.hpp"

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
    if (op == Fma) return sum_to_odd(b, b(FMul, x[0], x[1]), x[2]);
    if (op == FConvert && out.type(x[0]) == result) return x[0];
    if (op == FConvert && out.type(x[0]) == Type::F64) return narrow_to_odd(b, x[0]);
    return b.emit(op, x, {&result, 1}).front();
  }
};

}  // namespace

Kernel widen_halves(const Kernel& kernel) { return Widening(kernel).run(); }

}  // namespace samebits::passes
