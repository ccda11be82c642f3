// The flush mode, written out in terms of arithmetic that preserves subnormals.
#include <unordered_set>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

class Flushing : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (kind(op) != Kind::Arithmetic && kind(op) != Kind::Elementary) return copy(instruction);
    Values operands = mapped(instruction.operands);
    for (Value& operand : operands)
      if (out.type(operand) == Type::F32 && !flushed_.contains(operand)) operand = zero_if_below(operand, operand, 1);
    copy(instruction, operands);

    Value result = mapped(instruction.result());
    if (out.type(result) != Type::F32) return;
    if (const auto doubled = doubled_result(op, operands)) {
      result = zero_if_below(result, *doubled, 2);
    } else if (op == Op::FAdd || op == Op::FSub || kind(op) == Kind::Elementary) {
      result = zero_if_below(result, result, 1);
    }
    flushed_.insert(result);
    bind(instruction.result(), result);
  }

  /// A result just below 2^-126 can round up to it among the subnormals, and yet stay below it with all 24 bits. Twice
  /// the result has those bits. An operand that overflows when doubled is too large for such a result.
  std::optional<Value> doubled_result(Op op, const Values& x) {
    const auto twice = [&](Value value) { return b(Op::FAdd, value, value); };
    if (op == Op::FMul || op == Op::FDiv) return b(op, twice(x[0]), x[1]);
    if (op == Op::Fma) return b(op, twice(x[0]), x[1], twice(x[2]));
    if (op == Op::FConvert && out.type(x[0]) == Type::F64) return b.convert(op, Type::F32, twice(x[0]));
    return std::nullopt;
  }

  /// `x`, or a zero of its sign if `measure` is below `scale` times the smallest normal number.
  Value zero_if_below(Value x, Value measure, double scale) {
    const Value is_tiny = b(Op::FLt, b(Op::FAbs, measure), b.real(Type::F32, scale * 0x1p-126));
    const Value sign = b(Op::And, b.convert(Op::Bitcast, Type::I32, x), b.constant(Type::I32, sign_bit(Type::F32)));
    return b(Op::Select, is_tiny, b.convert(Op::Bitcast, Type::F32, sign), x);
  }

  std::unordered_set<Value> flushed_;
};

}  // namespace

Kernel flush_subnormals(const Kernel& kernel) {
  Kernel flushed = Flushing(kernel).run();
  flushed.denormals = Denormals::Preserve;
  return flushed;
}

}  // namespace samebits::passes
