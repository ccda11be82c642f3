// Shape analysis. All branches are uniform by now, so it is plain data flow, repeated until nothing changes.
#include "codegen/llvm/shapes.hpp"

#include <algorithm>
#include <bit>

namespace samebits::codegen::simd {

using namespace ir;
using enum Op;

namespace {

/// The same value, seen in shorter rows.
Shape shortened(Shape shape, std::uint32_t row) {
  if (row >= shape.row) return shape;
  if (row == 1) return {};
  return {row, shape.step, std::min(shape.zero_bits, std::countr_zero(shape.step * row))};
}

/// A value that is `a` at times and `b` at others.
Shape either(Shape a, Shape b) {
  if (a.step != b.step) return {};
  const std::uint32_t row = std::min(a.row, b.row);
  return {row, a.step, std::min(shortened(a, row).zero_bits, shortened(b, row).zero_bits)};
}

Shape sum(Shape a, Shape b) {
  const std::uint32_t row = std::min(a.row, b.row);
  if (row == 1) return {};
  return {row, a.step + b.step, std::min(shortened(a, row).zero_bits, shortened(b, row).zero_bits)};
}

Shape scaled(Shape a, std::uint32_t factor) {
  return {a.row, a.step * factor, std::min(32, a.zero_bits + std::countr_zero(factor))};
}

}  // namespace

Shapes::Shapes(const Kernel& kernel, std::uint32_t lanes, Certainty certainty)
    : kernel_(kernel), lanes_(lanes), certainty_(certainty), shapes_(kernel.value_count()) {
  const Joins joins(kernel);
  for (bool changed = true; std::exchange(changed, false);)
    for_each_instruction(kernel.body, [&](const Instruction& instruction) {
      const auto targets = joins.targets(instruction);
      for (std::size_t i = 0; i < targets.size(); ++i) changed |= merge(targets[i], (*this)[instruction.operands[i]]);
      if (instruction.is_construct()) return;
      for (const Value result : instruction.results) changed |= merge(result, compute(instruction));
    });
}

Shape Shapes::operator[](Value value) const {
  const auto bits = static_cast<std::uint32_t>(kernel_.constant_bits(value).value_or(1));
  return shapes_[index(value)].value_or(Shape{lanes_, 0, std::countr_zero(bits)});
}

bool Shapes::merge(Value value, Shape shape) {
  std::optional<Shape>& known = shapes_[index(value)];
  if (known) shape = either(*known, shape);
  return std::exchange(known, shape) != shape;
}

Shape Shapes::compute(const Instruction& instruction) const {
  const Op op = instruction.op;
  const Shape uniform = {lanes_, 0, 0};
  if (op == GangLane) return {lanes_, 1, 32};
  if (op == Shuffle) return is_uniform(instruction.operands[1]) ? uniform : Shape{};
  if (kind(op) == Kind::Subgroup) return uniform;
  if (op == GuardedCall || kind(op) == Kind::Write) return {};

  if (kernel_.type(instruction.result()) == Type::I32) {
    if (const auto shape = linear(instruction)) return *shape;
    if (const auto shape = certainty_ == Certainty::Likely ? guess(instruction) : std::nullopt) return *shape;
  }
  if (op == Load && kernel_[instruction.attributes.memory].space == Space::Private) return {};
  Shape shape = uniform;
  for (const Value operand : instruction.operands) shape = either(shape, (*this)[operand]);
  return shape;
}

std::optional<Shape> Shapes::linear(const Instruction& instruction) const {
  const Op op = instruction.op;
  if (kind(op) != Kind::Exact || instruction.operands.size() < 2) return std::nullopt;
  const Shape x = (*this)[instruction.operands[0]];
  const Shape y = (*this)[instruction.operands[1]];
  if (op == Add || op == Sub) return sum(x, op == Add ? y : scaled(y, -1U));
  if (op == Select && x.step == 0) return shortened(either(y, (*this)[instruction.operands[2]]), x.row);

  const auto bits = kernel_.constant_bits(instruction.operands[1]);
  if (!bits || op == Select) return std::nullopt;
  const auto constant = static_cast<std::uint32_t>(*bits);
  if (op == Mul || op == Shl) return scaled(x, op == Mul ? constant : 1U << constant % 32);

  // Consecutive values have one quotient and consecutive remainders, in rows that no multiple of the divisor cuts.
  const bool is_remainder = op == URem || (op == And && std::has_single_bit(constant + 1));
  if (!is_remainder && op != UDiv && op != LShr && op != AShr) return std::nullopt;
  int zero_bits = static_cast<int>(constant % 32);
  if (op != LShr && op != AShr) zero_bits = std::countr_zero(op == And ? constant + 1 : constant);
  const int aligned = std::min(zero_bits, x.zero_bits);
  if (x.step == 0 && is_remainder) return Shape{x.row, 0, aligned};
  const Shape rows = shortened(x, 1U << std::min(aligned, 16));
  if (x.step != 1 || rows.row == 1) return std::nullopt;
  return is_remainder ? Shape{rows.row, 1, std::min(rows.zero_bits, aligned)} : Shape{rows.row, 0, 0};
}

std::optional<Shape> Shapes::guess(const Instruction& instruction) const {
  const Op op = instruction.op;
  if (op == Load) {
    // What a gang keeps across a barrier is often an address.
    if (kernel_[instruction.attributes.memory].space == Space::Private) return Shape{lanes_, 1, 0};
    return either({lanes_, 0, 0}, (*this)[instruction.operands[0]]);
  }
  if (kind(op) != Kind::Exact || instruction.operands.size() < 2) return std::nullopt;
  Shape x = (*this)[instruction.operands.end()[-2]];
  Shape y = (*this)[instruction.operands.back()];
  if (op == Select && x.step == y.step) return either(x, y);
  if (x.step == 0 && x.row > 1) std::swap(x, y);
  if (x.step == 0 || y.step != 0) return std::nullopt;

  const Shape kept = shortened({x.row, x.step, 0}, y.row);
  const bool is_constant = kernel_.is_constant(instruction.operands.back());
  switch (op) {
    case Select:
    case SMin:
    case SMax:
    case UMin:
    case UMax:
    case URem:
    case SRem: return kept;
    case Mul: return y.row == lanes_ ? std::optional(kept) : std::nullopt;  // by the stride of a tensor's last axis
    case UDiv:
    case SDiv:
    case UMulHigh:
    case LShr: return is_constant ? std::nullopt : std::optional(Shape{kept.row, 0, 0});
    default: return std::nullopt;
  }
}

}  // namespace samebits::codegen::simd
