// The idioms that the whole importer shares.
#include "frontend/emitter.hpp"

#include <fmt/format.h>

#include "ir/limits.hpp"

namespace samebits::frontend {

void Emitter::refuse(const std::string& cause) const {
  throw Error(ErrorKind::BadInput, cause, kernel().source(location));
}

void Emitter::refuse_size() const {
  refuse(fmt::format("the kernel is too large: with every function inlined, it is past the limit of {} instructions",
                     ir::limits::instructions));
}

void Emitter::refuse_nesting() const {
  refuse(fmt::format("control flow, calls or types nest too deeply; the limit is {}", ir::limits::nesting));
}

void Emitter::spend(std::size_t instructions) {
  spent_ += instructions;
  if (spent_ + kernel().value_count() > ir::limits::instructions) refuse_size();
}

std::vector<ir::Instruction> Emitter::capture(const std::function<void()>& fill) {
  std::vector<ir::Instruction> instructions = region({}, fill).instructions;
  if (instructions.back().op == Op::Yield) instructions.pop_back();
  return instructions;
}

void Emitter::in_preamble(const std::function<void()>& fill) {
  for (ir::Instruction& instruction : capture(fill)) {
    if (ir::kind(instruction.op) > ir::Kind::Arithmetic) refuse_feature("specialization constants over large arrays");
    std::vector<ir::Bits> operands;
    for (const Value operand : instruction.operands) operands.push_back(default_bits(operand));
    defaults_[instruction.result()] =
        ir::evaluate(instruction.op, kernel().typing(instruction), operands, kernel().denormals);
    kernel().preamble.instructions.push_back(std::move(instruction));
  }
}

Value Emitter::specialization(ir::Specialization constant, Type type) {
  constant.value = kernel().new_value(type);
  defaults_[constant.value] = constant.default_bits;
  return kernel().specializations.emplace_back(std::move(constant)).value;
}

ir::Bits Emitter::default_bits(Value value) const {
  const auto known = bits(value);
  return known ? *known : defaults_.at(value);
}

Value Emitter::resize(Value integer, Type to, bool is_signed) {
  const Type from = type(integer);
  if (from == to) return integer;
  if (const auto known = bits(integer)) return constant(to, is_signed ? ir::as_signed(from, *known) : *known);
  if (ir::bit_width(to) < ir::bit_width(from)) return convert(Op::Wrap, to, integer);
  return convert(is_signed ? Op::SExt : Op::ZExt, to, integer);
}

Value Emitter::reinterpret(Value value, Type to) { return type(value) == to ? value : convert(Op::Bitcast, to, value); }

Value Emitter::float_to(Value value, Type to) { return type(value) == to ? value : convert(Op::FConvert, to, value); }

Value Emitter::both(Value a, Value b) {
  if (const auto known = bits(a)) return *known != 0 ? b : a;
  if (const auto known = bits(b)) return *known != 0 ? a : b;
  return apply(Op::And, {a, b});
}

Value Emitter::below(Value a, Value b) {
  const auto left = bits(a);
  const auto right = bits(b);
  return left && right ? boolean(*left < *right) : apply(Op::ULt, {a, b});
}

Value Emitter::times(Value a, Value b) {
  if (bits(a) == 1 || bits(b) == 0) return b;
  if (bits(b) == 1 || bits(a) == 0) return a;
  return apply(Op::Mul, {a, b});
}

Value Emitter::choose(Value index, const Values& choices) {
  Value chosen = zero(type(choices.front()));
  if (const auto known = bits(index)) return *known < choices.size() ? choices[*known] : chosen;
  for (std::size_t i = 0; i < choices.size(); ++i)
    chosen = apply(Op::Select, {apply(Op::Eq, {index, integer_like(index, i)}), choices[i], chosen});
  return chosen;
}

}  // namespace samebits::frontend
