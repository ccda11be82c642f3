// Schoolbook arithmetic with two digits. Nothing here is special to a word that is constant: the folder sees to those.
#include "passes/integer_pairs.hpp"

#include <stdexcept>

#include "passes/reinterpret.hpp"

namespace samebits::passes {

using namespace ir;
using enum Op;

Pair split(Builder& b, Value whole) {
  return {reinterpret(b, whole, Type::I32), reinterpret(b, b(LShr, whole, b.constant(Type::I64, 32)), Type::I32)};
}

Value join(Builder& b, Pair x) {
  const Value high = b(Shl, reinterpret(b, x.high, Type::I64), b.constant(Type::I64, 32));
  return b(Or, high, reinterpret(b, x.low, Type::I64));
}

PairArithmetic::PairArithmetic(Builder& builder)
    : b(builder), division_(static_cast<RoutineId>(b.kernel().routines.size())) {
  const Values words = b.new_values(std::vector(4, Type::I32));
  Region body = b.region(words, [&] {
    const Pair q = quotient({words[0], words[1]}, {words[2], words[3]});
    b.yield({q.low, q.high});
  });
  b.kernel().routines.push_back({"sb_udiv_i64", {Type::I32, Type::I32}, std::move(body)});
}

Pair PairArithmetic::compute(Op op, Pair x, Pair y) {
  switch (op) {
    case Add: return add(x, y);
    case Sub: return subtract(x, y);
    case Mul: return multiply(x, y);
    case UMulHigh:
    case SMulHigh: return multiply_high(x, y, op == SMulHigh);
    case UDiv:
    case SDiv:
    case URem:
    case SRem: return divide(op, x, y);
    case UMin:
    case SMin: return select(compare(op == UMin ? ULt : SLt, x, y), x, y);
    case UMax:
    case SMax: return select(compare(op == UMax ? ULt : SLt, x, y), y, x);
    case And:
    case Or:
    case Xor: return {b(op, x.low, y.low), b(op, x.high, y.high)};
    case Not: return {b(Not, x.low), b(Not, x.high)};
    case Shl:
    case LShr:
    case AShr: return shift(op, x, y.low);
    case BitReverse: return {b(op, x.high), b(op, x.low)};
    case PopCount: {
      const Pair counts = {b(op, x.low), b(op, x.high)};
      return widen(b(Add, counts.low, counts.high));
    }
    case Clz: {
      const Value is_short = b(Eq, x.high, b.i32(0));
      const Value count = b(Clz, b(Select, is_short, x.low, x.high));
      return widen(b(Add, count, b(Select, is_short, b.i32(32), b.i32(0))));
    }
    default: throw std::logic_error("pairs of words have no " + std::string(name(op)));
  }
}

Value PairArithmetic::compare(Op op, Pair x, Pair y) {
  const Value low = b(op == SLt ? ULt : op == SLe ? ULe : op, x.low, y.low);
  const Value high = b(op, x.high, y.high);
  if (op == Eq || op == Ne) return b(op == Eq ? And : Or, low, high);
  return b(Select, b(Eq, x.high, y.high), low, high);
}

Pair PairArithmetic::product(Value x, Value y, bool is_signed) {
  return {b(Mul, x, y), b(is_signed ? SMulHigh : UMulHigh, x, y)};
}

Pair PairArithmetic::widen(Value x, bool is_signed) { return {x, is_signed ? b(AShr, x, b.i32(31)) : b.i32(0)}; }

Pair PairArithmetic::select(Value condition, Pair x, Pair y) {
  return {b(Select, condition, x.low, y.low), b(Select, condition, x.high, y.high)};
}

Value PairArithmetic::is_negative(Pair x) { return b(SLt, x.high, b.i32(0)); }

Value PairArithmetic::one_if(Value condition) { return reinterpret(b, condition, Type::I32); }

Pair PairArithmetic::add(Pair x, Pair y) {
  const Value low = b(Add, x.low, y.low);
  const Value carry = one_if(b(ULt, low, x.low));
  return {low, b(Add, b(Add, x.high, y.high), carry)};
}

Pair PairArithmetic::subtract(Pair x, Pair y) {
  const Value borrow = one_if(b(ULt, x.low, y.low));
  return {b(Sub, x.low, y.low), b(Sub, b(Sub, x.high, y.high), borrow)};
}

Pair PairArithmetic::negate_if(Value condition, Pair x) { return select(condition, subtract(widen(b.i32(0)), x), x); }

Pair PairArithmetic::multiply(Pair x, Pair y) {
  Pair z = product(x.low, y.low);
  z.high = b(Add, z.high, b(Mul, x.low, y.high));
  z.high = b(Add, z.high, b(Mul, x.high, y.low));
  return z;
}

Pair PairArithmetic::multiply_high(Pair x, Pair y, bool is_signed) {
  // A product of two words and two more words fit in a pair, so none of these sums overflows.
  const Pair least = product(x.low, y.low);
  const Pair left = add(product(x.high, y.low), widen(least.high));
  const Pair right = add(product(x.low, y.high), widen(left.low));
  Pair z = add(add(product(x.high, y.high), widen(left.high)), widen(right.high));
  if (!is_signed) return z;
  z = subtract(z, select(is_negative(x), y, widen(b.i32(0))));
  return subtract(z, select(is_negative(y), x, widen(b.i32(0))));
}

Pair PairArithmetic::shift(Op op, Pair x, Value count) {
  // Bits cross from the word that they leave to the one that they enter.
  const bool is_left = op == Shl;
  const auto [left, entered] = is_left ? std::pair(x.low, x.high) : std::pair(x.high, x.low);
  const Op forwards = is_left ? Shl : LShr;
  const Op backwards = is_left ? LShr : Shl;
  const Value within = b(And, count, b.i32(31));

  Value crossing = b.i32(0);
  if (const auto constant = b.kernel().constant_bits(count); !constant) {
    const Value by_one = b(backwards, left, b.i32(1));
    crossing = b(backwards, by_one, b(Xor, within, b.i32(31)));
  } else if (*constant % 32 != 0) {
    crossing = b(backwards, left, b.i32(32 - *constant % 32));
  }
  const Pair near = {b(op, left, within), b(Or, b(forwards, entered, within), crossing)};
  const Pair far = {widen(left, op == AShr).high, near.low};
  const Pair z = select(b(Eq, b(And, count, b.i32(32)), b.i32(0)), near, far);
  return is_left ? z : Pair{z.high, z.low};
}

Pair PairArithmetic::divide(Op op, Pair x, Pair y) {
  const bool is_signed = op == SDiv || op == SRem;
  const Value x_is_negative = is_signed ? is_negative(x) : b.boolean(false);
  const Value y_is_negative = is_signed ? is_negative(y) : b.boolean(false);
  const Pair u = negate_if(x_is_negative, x);
  const Pair v = negate_if(y_is_negative, y);
  const Values words =
      b.emit(Call, {u.low, u.high, v.low, v.high}, std::array{Type::I32, Type::I32}, {.routine = division_});
  const Pair q = negate_if(b(Xor, x_is_negative, y_is_negative), {words[0], words[1]});
  return op == UDiv || op == SDiv ? q : subtract(x, multiply(q, y));
}

/// Warren, Hacker's Delight, section 9-5, with one short division for both of its cases. A long divisor is cut to its
/// leading word, which gives the quotient or one more.
Pair PairArithmetic::quotient(Pair x, Pair y) {
  const Value is_short = b(Eq, y.high, b.i32(0));
  const Value zeros = b(And, b(Clz, b(Select, is_short, y.low, y.high)), b.i32(31));
  const Pair aligned = shift(Shl, y, zeros);
  const Value divisor = b(UMax, y.low, b.i32(1));
  const Value high = b(UDiv, x.high, divisor);
  const Pair rest = shift(Shl, {x.low, b(Sub, x.high, b(Mul, high, divisor))}, zeros);
  const Pair dividend = select(is_short, rest, shift(LShr, x, b.i32(1)));
  const Value low = short_quotient(dividend, b(Select, is_short, aligned.low, aligned.high));

  const Value estimate = b(LShr, low, b(Xor, zeros, b.i32(31)));
  const Value under = b(Sub, b(UMax, estimate, b.i32(1)), b.i32(1));
  const Value is_short_by_one = compare(ULe, y, subtract(x, multiply(widen(under), y)));
  return select(is_short, {low, high}, widen(b(Add, under, one_if(is_short_by_one))));
}

/// x / y, where y has its top bit set and is above x.high. This is Knuth's algorithm D on digits of 16 bits. With a
/// divisor of two digits, the excess of a guess tells at once whether it is too large by one or by two.
Value PairArithmetic::short_quotient(Pair x, Value y) {
  const auto upper = [&](Value word) { return b(LShr, word, b.i32(16)); };
  const auto lower = [&](Value word) { return b(And, word, b.i32(0xffff)); };
  const auto followed_by = [&](Value word, Value digit) { return b(Or, b(Shl, word, b.i32(16)), digit); };
  const Value leading = b(Or, upper(y), b.i32(0x8000));
  Value q = b.i32(0);
  Value remainder = x.high;
  for (const Value next : {upper(x.low), lower(x.low)}) {
    const Value guess = b(UDiv, remainder, leading);
    const Value available = followed_by(b(Sub, remainder, b(Mul, guess, leading)), next);
    const Value needed = b(Mul, guess, lower(y));
    const Value excess = b(Select, b(ULt, y, b(Sub, needed, available)), b.i32(2), b.i32(1));
    const Value digit = b(Sub, guess, b(Select, b(ULt, available, needed), excess, b.i32(0)));
    const Value taken = b(Mul, digit, y);
    remainder = b(Sub, followed_by(remainder, next), taken);
    q = followed_by(q, digit);
  }
  return q;
}

}  // namespace samebits::passes
