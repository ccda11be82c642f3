// Builds the float operations that a device lacks: from a guess that is checked, through f64, or in software.
#include <cmath>

#include "passes/floats.hpp"
#include "passes/linker.hpp"
#include "passes/round_to_odd.hpp"

namespace samebits::passes {
namespace {

using enum Op;

class Replacement : public Linker {
 public:
  Replacement(const Kernel& kernel, const Library& library, const Profile& profile)
      : Linker(kernel, library, kernel.denormals), profile_(profile) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    const bool changes_sign = op == FNeg || op == FAbs;
    if ((kind(op) != Kind::Arithmetic && !changes_sign) || is_native(op, in.typing(instruction), profile_))
      return Linker::rewrite(instruction);

    const Values x = mapped(instruction.operands);
    const Type type = in.type(instruction.result());
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    const bool can_check = type == Type::F32 && profile_.f32 && profile_.fma;
    if (changes_sign) return give(change_sign(op, x[0]));
    if (op == FDiv && can_check) return give(divide(x[0], x[1]));
    if (op == Sqrt && can_check && profile_.rsqrt_estimate) return give(square_root(x[0]));
    if (op == Fma && type == Type::F32 && profile_.f64 && profile_.keeps_subnormals) return give(fuse_in_f64(x));
    give(software(op, x, type));
  }

  Value real(double number) { return b.real(Type::F32, number); }
  /// c - x * y, rounded once.
  Value remainder(Value c, Value x, Value y) { return b(Fma, b(FNeg, x), y, c); }

  /// The product is exact there.
  Value fuse_in_f64(Values x) {
    for (Value& operand : x) operand = b.convert(FConvert, Type::F64, operand);
    return b.convert(FConvert, Type::F32, sum_to_odd(b, b(FMul, x[0], x[1]), x[2]));
  }

  /// A quotient q is the nearest if the remainder is less than |y| times half the gap between q and its neighbours.
  Value divide(Value x, Value y) {
    if (const auto bits = out.constant_bits(y))
      if (const double size = std::fabs(to_double(Type::F32, *bits)); size >= 0x1p-24 && size <= 0x1p24)
        return divide_by_constant(x, y);
    const Value reciprocal = b(FDiv, real(1), y);
    const Value guess = b(FMul, x, reciprocal);
    const Value quotient = b(Fma, remainder(x, guess, y), reciprocal, guess);
    Value is_right = is_within(remainder(x, quotient, y), 0x1p24, quotient, b(FAbs, y));
    is_right = b(And, is_right, b(FNe, quotient, real(0)));
    // Such a device may divide by a subnormal that should count as zero.
    if (!profile_.keeps_subnormals && !profile_.flushes_subnormals)
      is_right = b(And, is_right, b(FLe, real(0x1p-126), b(FAbs, y)));
    return software_if(b(Not, is_right), quotient, FDiv, {x, y});
  }

  /// With the nearest reciprocal, one correction is always enough (Brisebarre, Muller and Raina, "Accelerating
  /// correctly rounded floating-point division when the divisor is known in advance", 2004), if nothing overflows or
  /// underflows.
  Value divide_by_constant(Value x, Value y) {
    const Value reciprocal = real(1 / to_double(Type::F32, out.constant_bits(y).value()));
    const Value guess = b(FMul, x, reciprocal);
    const Value quotient = b(Fma, remainder(x, guess, y), reciprocal, guess);
    const Value size = b(FAbs, x);
    const Value is_modest = b.apply(And, {b(FLe, real(0x1p-76), size), b(FLe, size, real(0x1p100))});
    return software_if(b(Not, is_modest), quotient, FDiv, {x, y});
  }

  /// With a gap of u, the nearest root s has |x - s^2 - u^2 / 4| < s u. Since x - s^2 and s u are multiples of u^2,
  /// |x - s^2| < s u is enough.
  Value square_root(Value x) {
    const Value inverse = b(RsqrtEstimate, x);
    const Value guess = b(FMul, x, inverse);
    const Value root = b(Fma, remainder(x, guess, guess), b(FMul, inverse, real(0.5)), guess);
    return software_if(b(Not, is_within(remainder(x, root, root), 0x1p23, root, root)), root, Sqrt, {x});
  }

  /// Whether |error| * scale < p * factor, where p is the largest power of two below |result|, which is 2^23 times the
  /// smaller gap beside it. Rounding is monotonic, so it cannot make this true. Neither can subnormals: p is zero for a
  /// result up to 2^-126, and the 2^-100 covers an error that was flushed. A NaN makes it false.
  Value is_within(Value error, double scale, Value result, Value factor) {
    const Value power = b(And, b(Sub, bits_of(result), b.i32(1)), b.i32(infinity(Type::F32)));
    const Value scaled = b(Fma, b(FAbs, error), real(scale), real(0x1p-100));
    return b(FLt, scaled, b(FMul, b.convert(Bitcast, Type::F32, power), factor));
  }

  const Profile& profile_;
};

}  // namespace

Kernel replace_missing_operations(const Kernel& kernel, const Library& library, const Profile& profile) {
  return Replacement(kernel, library, profile).run();
}

}  // namespace samebits::passes
