// The arithmetic of grids. Rounding takes a number neither off a grid nor below a power of two, so each rule need only
// hold of the exact result.
#include "passes/grids.hpp"

#include <algorithm>
#include <bit>

namespace samebits::passes {
namespace {

using namespace ir;
using enum Op;

constexpr int digits = 24;

/// Each of `step` and `least` says something of the other.
Grid rounded(int step, int least, bool is_never_zero = false, int most = 128) {
  step = std::clamp(std::max(step, least - (digits - 1)), -149, 127);
  least = std::clamp(std::max(least, step), -149, 127);
  return {step, least, is_never_zero && least >= -126, std::min(most, 128)};
}

Grid exact_product(const Grid& x, const Grid& y) {
  return {x.step + y.step, x.least + y.least, x.is_never_zero && y.is_never_zero};
}

/// If x is not zero, then either y is less than half of it, or both are within a few digits of x's size and so is the
/// grid of their sum. `most_digits` is the length of the longer.
Grid sum(const Grid& x, const Grid& y, int most_digits) {
  const auto by = [&](const Grid& one, const Grid& other) {
    return one.is_never_zero ? one.least - most_digits : std::min(one.least - most_digits, other.least);
  };
  return rounded(std::min(x.step, y.step), std::max(by(x, y), by(y, x)));
}

}  // namespace

Grid Grid::of_constant(Bits bits) {
  const auto field = static_cast<int>((bits & infinity(Type::F32)) >> (digits - 1));
  if (field == 0) return (bits & ~sign_bit(Type::F32)) == 0 ? Grid{127, 127} : Grid{};
  const int exponent = field - 127;
  const int step = exponent - (digits - 1) + std::countr_zero(bits | smallest_normal(Type::F32));
  return rounded(step, exponent, true, exponent + 1);
}

Grid Grid::above(int exponent) const { return rounded(step, std::max(least, exponent), is_never_zero, most); }

Grid Grid::joined(const Grid& other) const {
  return {std::min(step, other.step), std::min(least, other.least), is_never_zero && other.is_never_zero,
          std::max(most, other.most)};
}

Grid result_grid(Op op, Type from, std::span<const Grid> x) {
  switch (op) {
    case FAdd:
    case FSub: return sum(x[0], x[1], digits);
    case Fma: return sum(exact_product(x[0], x[1]), x[2], 2 * digits);
    case FMul: {
      const Grid product = exact_product(x[0], x[1]);
      return rounded(product.step, product.least, product.is_never_zero);
    }
    case FDiv: return Grid{}.above(x[0].least - x[1].most);
    case FNeg:
    case FAbs: return x[0];
    case FMin:
    case FMax: return x[0].joined(x[1]);
    case Select: return x[1].joined(x[2]);
    case Floor:
    case Ceil:
    case Trunc:
    case Round: return {0, 0};
    case UToF:
    case SToF: return {.step = 0, .least = 0, .most = static_cast<int>(bit_width(from))};
    case FConvert: return from == Type::F16 ? Grid{-24, -24} : Grid{};
    case Sqrt: return Grid{}.above(x[0].least >> 1);
    case Rsqrt: return Grid{}.above(-64);
    case Log:
    case Log2: return Grid{}.above(-24);  // at 1 - 2^-24
    case Cos: return Grid{}.above(-31);   // see kernels/elementary/trigonometric.glsl
    case Sin: return Grid{}.above(std::min(x[0].least - 1, -31));
    default: return {};
  }
}

bool is_on_grid(Op op) { return kind(op) == Kind::Arithmetic && op != FDiv && op != Sqrt && op != FConvert; }

bool is_safe(Op op, std::span<const Grid> x) {
  const auto swamps_subnormals = [](const Grid& grid) { return grid.is_never_zero && grid.least >= -100; };
  switch (op) {
    case Trunc:
    case Round:
    case FToU:
    case FToS: return true;
    case FEq:
    case FNe:
    case FLt:
    case FLe: return std::ranges::any_of(x, &Grid::is_never_zero) || std::ranges::all_of(x, &Grid::is_normal);
    case FAdd:
    case FSub:
      if (std::ranges::any_of(x, swamps_subnormals)) return true;
      break;
    default: break;
  }
  return std::ranges::all_of(x, &Grid::is_normal) && result_grid(op, Type::F32, x).is_normal();
}

}  // namespace samebits::passes
