// Rounds to nearest, and then mends the last bit.
#include "passes/round_to_odd.hpp"

namespace samebits::passes {
namespace {

using namespace ir;
using enum Op;

Value to_odd(Builder& b, Value nearest, Value is_inexact, Value was_rounded_outwards) {
  const Type word = integer_type(bit_width(b.type(nearest)));
  const Value one = b.constant(word, 1);
  const Value bits = b.convert(Bitcast, word, nearest);
  const Value truncated = b(Select, was_rounded_outwards, b(Sub, bits, one), bits);
  return b.convert(Bitcast, b.type(nearest), b(Select, is_inexact, b(Or, truncated, one), truncated));
}

}  // namespace

Value sum_to_odd(Builder& b, Value x, Value y) {
  const Value sum = b(FAdd, x, y);
  const Value part_of_y = b(FSub, sum, x);
  const Value lost_of_x = b(FSub, x, b(FSub, sum, part_of_y));
  const Value error = b(FAdd, lost_of_x, b(FSub, y, part_of_y));  // exact (Knuth's two-sum), or NaN beside an infinity
  const Value zero = b.zero(b.type(x));
  const Value is_inexact = b(FLt, zero, b(FAbs, error));
  return to_odd(b, sum, is_inexact, b(FLt, b(FMul, sum, error), zero));
}

Value narrow_to_odd(Builder& b, Value x) {
  const Value nearest = b.convert(FConvert, Type::F32, x);
  const Value back = b.convert(FConvert, Type::F64, nearest);
  const Value is_inexact = b(FNe, back, x);
  const Value magnitude = b(FAbs, x);
  return to_odd(b, nearest, is_inexact, b(FLt, magnitude, b(FAbs, back)));
}

}  // namespace samebits::passes
