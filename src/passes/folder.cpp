// The algebra of the IR. Nearly all of it is on integers: on floats even x * 1 is not x, since it mends a NaN.
#include "passes/folder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace samebits::passes {
namespace {

using enum Op;

bool is_associative(Op op) { return op == Add || op == Mul || op == And || op == Or || op == Xor; }
bool is_idempotent(Op op) { return op == And || op == Or || op == UMin || op == UMax || op == SMin || op == SMax; }

bool is_commutative(Op op) {
  return is_associative(op) || is_idempotent(op) || op == Eq || op == Ne || op == FAdd || op == FMul || op == FMin ||
         op == FMax;
}

std::size_t arity(Op op) { return operation(op).signature.operands.size(); }

}  // namespace

std::size_t Folder::Hash::operator()(const Expression& e) const {
  std::size_t hash = index(e.op);
  for (const std::size_t part : {index(e.operands[0]), index(e.operands[1]), index(e.operands[2]),
                                 index(e.attributes.memory), std::size_t{e.attributes.offset}, e.memory_state})
    hash = hash * 0x9e3779b97f4a7c15 + part;
  return hash;
}

Value Folder::emit(Expression expression) {
  for (Value& operand : std::span(expression.operands).first(arity(expression.op))) operand = known(operand);
  auto& [x, y, _] = expression.operands;
  // A constant goes to the right, and otherwise the older value to the left.
  if (is_commutative(expression.op) && std::pair(bits(x).has_value(), x) > std::pair(bits(y).has_value(), y))
    std::swap(x, y);
  if (const auto folded = fold(expression)) return *folded;

  const auto [entry, is_new] = available_.try_emplace(expression);
  if (is_new) {
    const Values operands(expression.operands.begin(), expression.operands.begin() + arity(expression.op));
    entry->second = b.emit(expression.op, operands, {&expression.type, 1}, expression.attributes).front();
    definitions_[entry->second] = expression;
    emitted_.push_back(expression);
  }
  return entry->second;
}

Value Folder::known(Value value) const {
  const auto truth = truths_.find(value);
  return truth == truths_.end() ? value : b.boolean(truth->second);
}

void Folder::assume(Value condition, bool truth) {
  for (const auto& [value, holds] : {std::pair(condition, truth), std::pair((*this)(Not, condition), !truth)})
    if (!bits(value) && truths_.emplace(value, holds).second) assumed_.push_back(value);
}

void Folder::scoped(const std::function<void()>& fill) {
  const std::size_t emitted = emitted_.size();
  const std::size_t assumed = assumed_.size();
  fill();
  for (; emitted_.size() > emitted; emitted_.pop_back()) available_.erase(emitted_.back());
  for (; assumed_.size() > assumed; assumed_.pop_back()) truths_.erase(assumed_.back());
}

const Expression* Folder::match(Value value, Op op) const {
  const auto found = definitions_.find(value);
  return found != definitions_.end() && found->second.op == op ? &found->second : nullptr;
}

std::optional<Value> Folder::fold(const Expression& e) {
  const auto operands = std::span(e.operands).first(arity(e.op));
  const auto [x, y, _] = e.operands;
  if (operation(e.op).meaning != nullptr && std::ranges::all_of(operands, [&](Value v) { return !!bits(v); })) {
    std::array<Bits, 3> constants = {};
    std::ranges::transform(operands, constants.begin(), [&](Value v) { return bits(v).value_or(0); });
    return b.constant(e.type, evaluate(e.op, {b.type(operands.back()), e.type}, constants, b.kernel().denormals));
  }

  switch (e.op) {
    case Load: return fold_load(e);
    case Select: return fold_select(e);
    case Not: return fold_not(x);
    case Eq:
    case Ne:
    case ULt:
    case ULe:
    case SLt:
    case SLe: return fold_comparison(e);
    case Bitcast:
    case Wrap:
      for (const Op inverse : {e.op == Wrap ? ZExt : Bitcast, e.op == Wrap ? SExt : Bitcast})
        if (const Expression* inner = match(x, inverse); inner != nullptr && b.type(inner->operands[0]) == e.type)
          return inner->operands[0];
      return std::nullopt;
    default: break;
  }

  if (operands.size() != 2) return std::nullopt;
  if (x == y && is_idempotent(e.op)) return x;
  if (x == y && (e.op == Sub || e.op == Xor)) return b.zero(e.type);
  if (bits(x) == 0 && (e.op == Shl || e.op == LShr || e.op == AShr || e.op == UMulHigh)) return x;
  const auto constant = bits(y);
  return constant ? fold_with_constant(e, *constant) : std::nullopt;
}

std::optional<Value> Folder::fold_with_constant(const Expression& e, Bits constant) {
  Folder& f = *this;
  const auto [x, y, _] = e.operands;
  const auto number = [&](Bits value) { return b.constant(e.type, value); };

  if (e.op == FDiv) {
    // The reciprocal of a power of two is exact, provided that neither is subnormal.
    const Bits reciprocal = from_double(e.type, 1 / to_double(e.type, constant));
    const auto is_normal_power = [&](Bits value) {
      const Bits magnitude = value & ~sign_bit(e.type);
      return magnitude % smallest_normal(e.type) == 0 && magnitude != 0 && magnitude < infinity(e.type);
    };
    if (is_normal_power(constant) && is_normal_power(reciprocal)) return f(FMul, x, number(reciprocal));
  }
  if (kind(e.op) != Kind::Exact) return std::nullopt;

  if (neutral_value(e.op, e.type) == constant) return x;
  if (constant == 0 && (e.op == Mul || e.op == UMulHigh || e.op == And)) return y;
  if (constant == all_ones(e.type) && e.op == Or) return y;
  if (constant == all_ones(e.type) && e.op == Xor) return f(Not, x);
  if (constant % bit_width(e.type) == 0 && (e.op == Shl || e.op == LShr || e.op == AShr)) return x;
  if (e.op == Sub) return f(Add, x, number(-constant));
  if (e.op == UDiv && std::has_single_bit(constant)) return f(LShr, x, number(std::countr_zero(constant)));
  if (e.op == URem && std::has_single_bit(constant)) return f(And, x, number(constant - 1));
  if (const Expression* inner = match(x, e.op); inner != nullptr && is_associative(e.op) && bits(inner->operands[1]))
    return f(e.op, inner->operands[0], f(e.op, inner->operands[1], y));
  return std::nullopt;
}

std::optional<Value> Folder::fold_comparison(const Expression& e) {
  const auto [x, y, _] = e.operands;
  if (x == y) return b.boolean(e.op == Eq || e.op == ULe || e.op == SLe);
  if ((e.op == ULt && bits(y) == 0) || (e.op == ULe && bits(x) == 0)) return b.boolean(e.op == ULe);
  // This is how a bool comes back from being kept as a number.
  const Expression* choice = match(x, Select);
  if (choice == nullptr || !bits(y)) return std::nullopt;
  const auto [condition, then, otherwise] = choice->operands;
  if (!bits(then) || !bits(otherwise)) return std::nullopt;
  const Value if_true = emit({e.op, Type::Bool, {then, y}});
  return (*this)(Select, condition, if_true, emit({e.op, Type::Bool, {otherwise, y}}));
}

std::optional<Value> Folder::fold_select(const Expression& e) {
  Folder& f = *this;
  const auto [condition, then, otherwise] = e.operands;
  if (then == otherwise) return then;
  if (const auto truth = bits(condition)) return *truth != 0 ? then : otherwise;
  if (const Expression* opposite = match(condition, Not)) return f(Select, opposite->operands[0], otherwise, then);
  if (e.type != Type::Bool) return std::nullopt;
  if (bits(then) == 1 || then == condition) return f(Or, condition, otherwise);
  if (bits(otherwise) == 0 || otherwise == condition) return f(And, condition, then);
  if (bits(then) == 0) return f(And, f(Not, condition), otherwise);
  if (bits(otherwise) == 1) return f(Or, f(Not, condition), then);
  return std::nullopt;
}

std::optional<Value> Folder::fold_not(Value operand) {
  if (const Expression* inner = match(operand, Not)) return inner->operands[0];
  constexpr std::array<std::pair<Op, Op>, 4> opposites = {{{Eq, Ne}, {ULt, ULe}, {SLt, SLe}, {FEq, FNe}}};
  for (const auto& [one, other] : opposites)
    for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)})
      if (const Expression* inner = match(operand, from))
        return emit({to, Type::Bool, {inner->operands[1], inner->operands[0]}});
  return std::nullopt;
}

std::optional<Value> Folder::fold_load(const Expression& e) {
  const auto [position, guard, _] = e.operands;
  if (bits(guard) == 0) return b.zero(e.type);
  const Memory& memory = b.kernel()[e.attributes.memory];
  const auto constant = bits(position);
  if (memory.space != Space::Constant || !constant) return std::nullopt;
  const std::uint64_t element = (*constant * e.attributes.stride + e.attributes.offset) / byte_size(e.type);
  return (*this)(Select, guard, b.constant(e.type, element < memory.data.size() ? memory.data[element] : 0),
                 b.zero(e.type));
}

}  // namespace samebits::passes
