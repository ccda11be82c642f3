// The arithmetic of grids. Rounding takes a number neither off a grid nor below a power of two, so each rule need only
// hold of the exact result.
#include "passes/grids.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace samebits::passes {
namespace {

using namespace ir;
using enum Op;

constexpr int digits = 24;

/// Each of `step` and `least` says something of the other.
Grid rounded(Grid x) {
  x.step = std::clamp(std::max(x.step, x.least - (digits - 1)), -149, 127);
  x.least = std::clamp(std::max(x.least, x.step), -149, 127);
  x.is_never_zero &= x.is_normal();
  return x;
}

Grid exact_product(const Grid& x, const Grid& y) {
  return {.step = x.step + y.step,
          .least = x.least + y.least,
          .is_never_zero = x.is_never_zero && y.is_never_zero,
          .is_never_negative = x.is_never_negative && y.is_never_negative};
}

/// If x is not zero, then either y is less than half of it, or both are within a few digits of x's size and so is the
/// grid of their sum. `most_digits` is the length of the longer.
Grid difference(const Grid& x, const Grid& y, int most_digits) {
  const auto by = [&](const Grid& one, const Grid& other) {
    return one.is_never_zero ? one.least - most_digits : std::min(one.least - most_digits, other.least);
  };
  return rounded({.step = std::min(x.step, y.step), .least = std::max(by(x, y), by(y, x))});
}

/// Nothing cancels between numbers of one sign.
Grid sum(const Grid& x, const Grid& y, int most_digits) {
  if (!x.is_never_negative || !y.is_never_negative) return difference(x, y, most_digits);
  const auto by = [](const Grid& one, const Grid& other) {
    return one.is_never_zero ? one.least : std::min(one.least, other.least);
  };
  return rounded({.step = std::min(x.step, y.step),
                  .least = std::max(by(x, y), by(y, x)),
                  .is_never_zero = x.is_never_zero || y.is_never_zero,
                  .is_never_negative = true});
}

Grid with_sign(Grid x, bool is_never_negative) {
  x.is_never_negative = is_never_negative;
  return x;
}

}  // namespace

Grid Grid::of_constant(Bits bits) {
  const double number = to_double(Type::F32, bits);
  Grid grid = {.is_never_negative = !(number < 0), .is_never_nan = !std::isnan(number)};
  if (number == 0) grid.step = 127;
  if (const auto field = static_cast<int>((bits & infinity(Type::F32)) >> (digits - 1)); field != 0) {
    grid.least = field - 127;
    grid.step = grid.least - (digits - 1) + std::countr_zero(bits | smallest_normal(Type::F32));
    grid.most = std::min(grid.least + 1, grid.most);
    grid.is_never_zero = true;
  }
  return rounded(grid);
}

Grid Grid::above(int exponent) const {
  Grid raised = *this;
  raised.least = std::max(least, exponent);
  return rounded(raised);
}

Grid Grid::joined(const Grid& other) const {
  return {.step = std::min(step, other.step),
          .least = std::min(least, other.least),
          .most = std::max(most, other.most),
          .is_never_zero = is_never_zero && other.is_never_zero,
          .is_never_negative = is_never_negative && other.is_never_negative,
          .is_never_nan = is_never_nan && other.is_never_nan};
}

Grid result_grid(Op op, Type from, std::span<const Grid> x) {
  const auto is_floor = [](const Grid& bound) { return bound.is_never_negative && bound.is_never_nan; };
  switch (op) {
    case FAdd: return sum(x[0], x[1], digits);
    case FSub: return difference(x[0], x[1], digits);
    case Fma: return sum(exact_product(x[0], x[1]), x[2], 2 * digits);
    case FMul: return rounded(exact_product(x[0], x[1]));
    case FDiv: return Grid{}.above(x[0].least - x[1].most);
    case FNeg:
    case FAbs: return with_sign(x[0], op == FAbs);
    case FMin: return x[0].joined(x[1]);
    case FMax: return with_sign(x[0].joined(x[1]), is_floor(x[0]) || is_floor(x[1]));
    case Select: return x[1].joined(x[2]);
    case Floor:
    case Ceil:
    case Trunc:
    case Round: return {.step = 0, .least = 0};
    case UToF:
    case SToF: return with_sign({.step = 0, .least = 0, .most = static_cast<int>(bit_width(from))}, op == UToF);
    case FConvert: return from == Type::F16 ? Grid{.step = -24, .least = -24} : Grid{};
    case Sqrt: return with_sign({}, true).above(x[0].least >> 1);
    case Rsqrt: return Grid{}.above(-64);
    case Exp:
    case Exp2: return with_sign({}, true);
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
