// Random values of each type.
#include "fuzz/random.hpp"

#include <algorithm>

namespace samebits::fuzz {
namespace {

using ir::Bits;
using ir::Type;

int exponent_bias(Type type) { return static_cast<int>(infinity(type) >> fraction_width(type)) / 2; }

/// Zero or infinity where the type has no such normal number.
Bits power_of_two(Type type, int exponent) {
  const int bias = exponent_bias(type);
  return static_cast<Bits>(std::clamp(exponent + bias, 0, 2 * bias + 1)) << fraction_width(type);
}

}  // namespace

Bits Random::float_near(Type type, int exponent) {
  return power_of_two(type, exponent) | (bits() & (sign_bit(type) | (smallest_normal(type) - 1)));
}

Bits Random::float_edge(Type type) {
  const int bias = exponent_bias(type);
  const Bits sign = bits() & sign_bit(type);
  const Bits nudge = one_of({0, 0, 1, -1});
  switch (below(10)) {
    case 0: return sign;
    case 1: return sign | (infinity(type) + nudge);
    case 2: return float_near(type, bias + 1);
    case 3: return sign | one_of({Bits{1}, smallest_normal(type) + nudge});
    case 4: return float_near(type, one_of({-bias, -bias, 1 - bias, 2 - bias}));
    // Their products land on the limits of the type.
    case 5: return float_near(type, one_of({-bias / 2, -bias / 2 - 1, bias / 2, bias}));
    case 6: return sign | (power_of_two(type, one_of({0, 0, -1, 1})) + nudge);
    // The limits of the integers, of whole floats, and of the narrower floats.
    case 7: return sign | (power_of_two(type, one_of({7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 63, 64})) + nudge);
    case 8: return sign | (power_of_two(type, one_of({-14, -24, -25, -126, -149, -150, 128})) + nudge);
    default: {
      // Halfway between two integers, or two narrower floats.
      if (percent(50) || type == Type::F16) return sign | (ir::from_double(type, below(6) + 0.5) + nudge);
      const Bits half = smallest_normal(type) >> (fraction_width(one_of({Type::F16, Type::F32})) + 1);
      return ((float_near(type, 0) & ~(2 * std::max(half, Bits{1}) - 1)) | half) + nudge;
    }
  }
}

Bits Random::edge(Type type) {
  if (is_float(type)) return float_edge(type) & all_ones(type);
  const Bits power = Bits{1} << below(bit_width(type));
  // Two set bits, 24 or 53 apart, make a tie on the way to a float.
  const Bits tie = power | power >> one_of({11, 24, 53});
  const Bits base = one_of({Bits{0}, Bits{0}, sign_bit(type), Bits{bit_width(type)}, power, -power, tie});
  return (base + one_of({0, 0, 1, -1})) & all_ones(type);
}

Bits Random::ordinary(Type type) {
  if (!is_float(type)) return (percent(30) ? between(1, 40) : bits()) & all_ones(type);
  if (percent(15)) return ir::from_double(type, between(1, 24) * 0.25);
  return float_near(type, static_cast<int>(below(8)) - 3);
}

}  // namespace samebits::fuzz
