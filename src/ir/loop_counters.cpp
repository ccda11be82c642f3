// Looks at the comparisons by which a loop is left.
#include "ir/loop_counters.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace samebits::ir {
namespace {

class Exits {
 public:
  Exits(const Kernel& kernel, const Instruction& loop) : kernel_(kernel), loop_(loop), body_(loop.regions[0]) {
    scan(body_, [&](const Instruction& each) {
      for (const Value result : each.results) definitions_[result] = &each;
    });
    find_steps();
    std::unordered_set<Label> inside;
    for_each_instruction(body_, [&](const Instruction& each) {
      if (each.is_construct()) inside.insert(each.attributes.label);
    });
    const auto leaves = [&](const Region& arm) {
      const Instruction& last = arm.instructions.back();
      return last.op == Op::Break && !inside.contains(last.attributes.label);
    };
    scan(body_, [&](const Instruction& each) {
      if (each.op == Op::If && std::ranges::any_of(each.regions, leaves)) add_comparisons(each.operands[0]);
    });
  }

  std::vector<CountedExit> unsafe;

 private:
  /// Leaves out the loops inside.
  static void scan(const Region& region, const auto& visit) {
    for (const Instruction& each : region.instructions) {
      visit(each);
      if (each.op != Op::Loop)
        for (const Region& inner : each.regions) scan(inner, visit);
    }
  }

  [[nodiscard]] const Instruction* definition(Value value) const {
    const auto found = definitions_.find(value);
    return found == definitions_.end() ? nullptr : found->second;
  }

  [[nodiscard]] std::size_t place_of(Value value) const {
    return std::ranges::find(body_.parameters, value) - body_.parameters.begin();
  }
  [[nodiscard]] bool is_parameter(Value value) const { return place_of(value) < body_.parameters.size(); }

  [[nodiscard]] bool is_stepped_parameter(Value value) const {
    const Instruction* const sum = definition(value);
    return sum != nullptr && (sum->op == Op::Add || sum->op == Op::Sub) &&
           std::ranges::any_of(sum->operands, [&](Value operand) { return is_parameter(operand); });
  }

  [[nodiscard]] Bits step_of(Value value) const {
    const auto found = steps_.find(value);
    return found == steps_.end() ? 0 : found->second & all_ones(kernel_.type(value));
  }

  /// A compiler makes a counter of its own for any sum of constant multiples of the counters.
  void find_steps() {
    const Instruction& yield = body_.instructions.back();
    for (std::size_t i = 0; yield.op == Op::Yield && i < body_.parameters.size(); ++i) {
      const Instruction* const sum = definition(yield.operands[i]);
      if (sum == nullptr || sum->op != Op::Add || sum->operands[0] != body_.parameters[i]) continue;
      steps_[body_.parameters[i]] = kernel_.constant_bits(sum->operands[1]).value_or(0);
    }
    scan(body_, [&](const Instruction& each) {
      const Values& x = each.operands;
      const auto constant = [&] { return kernel_.constant_bits(x[1]); };
      if (each.op == Op::Add) steps_[each.result()] = step_of(x[0]) + step_of(x[1]);
      if (each.op == Op::Sub) steps_[each.result()] = step_of(x[0]) - step_of(x[1]);
      if (each.op == Op::Mul && constant()) steps_[each.result()] = step_of(x[0]) * constant().value();
      if (each.op == Op::Shl && constant()) steps_[each.result()] = step_of(x[0]) << constant().value() % 64;
    });
  }

  /// Two of these can be added or subtracted, with a sign, and nothing wraps.
  static bool is_modest(Type type, Bits bits) {
    const auto quarter = static_cast<std::int64_t>(sign_bit(type) / 2);
    return as_signed(type, bits) >= -quarter && as_signed(type, bits) < quarter;
  }
  [[nodiscard]] bool is_modest(Value value) const {
    const auto bits = kernel_.constant_bits(value);
    return bits && is_modest(kernel_.type(value), *bits);
  }
  /// It is far below 2^31, whatever the width in which a compiler counts.
  [[nodiscard]] bool is_small(Value value) const {
    return kernel_.constant_bits(value).value_or(~Bits{0}) < (1U << 30);
  }

  [[nodiscard]] bool can_step_over(Value counter, Value end, bool is_signed) const {
    const Type type = kernel_.type(counter);
    const std::int64_t step = as_signed(type, step_of(counter));
    if (step >= -1 && step <= 1) return false;
    if (!is_modest(type, step_of(counter)) || !is_modest(end)) return true;
    const std::int64_t last = as_signed(type, kernel_.constant_bits(end).value());
    if (!is_signed) return last < 0 || last + step < 0;
    // The distance to the end must not wrap either.
    const bool starts_near = is_parameter(counter) && is_modest(loop_.operands[place_of(counter)]);
    return !starts_near && (step > 0 || last <= 0);
  }

  [[nodiscard]] bool is_unsafe(const Instruction& test, Value counter, Value end) const {
    switch (test.op) {
      case Op::ULt:
      case Op::ULe: return can_step_over(counter, end, false);
      case Op::SLt:
      case Op::SLe: return is_stepped_parameter(counter) || can_step_over(counter, end, true);
      case Op::Eq:
      case Op::Ne: return !is_small(end) && (is_stepped_parameter(counter) || is_parameter(counter));
      default: return false;
    }
  }

  /// Goes through the logic of a condition. && and || are an `if` where their second operand loads.
  void add_comparisons(Value condition) {
    for (Values pending = {condition}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      const Instruction* const test = definition(value);
      if (test == nullptr || kernel_.type(value) != Type::Bool || !seen_.insert(value).second) continue;
      if (std::ranges::count(std::array{Op::Not, Op::And, Op::Or, Op::Select, Op::If}, test->op) == 0) {
        add_if_unsafe(*test);
        continue;
      }
      std::ranges::copy(test->operands, std::back_inserter(pending));
      for (const Region& arm : test->regions)
        std::ranges::copy(arm.instructions.back().operands, std::back_inserter(pending));
    }
  }

  void add_if_unsafe(const Instruction& test) {
    const auto is_exchanged = [&](Value side) {
      const Instruction* const source = definition(side);
      return source != nullptr && source->op == Op::CompareExchange;
    };
    const Values& x = test.operands;
    if (x.size() != 2 || std::ranges::any_of(x, is_exchanged)) return;
    for (const std::size_t n : {0, 1})
      if (is_unsafe(test, x[n], x[1 - n])) return unsafe.push_back({&test, n});
  }

  const Kernel& kernel_;
  const Instruction& loop_;
  const Region& body_;
  std::unordered_map<Value, const Instruction*> definitions_;
  std::unordered_set<Value> seen_;
  std::unordered_map<Value, Bits> steps_;  // by how much a value grows in each round
};

}  // namespace

std::vector<CountedExit> unsafe_exits(const Kernel& kernel, const Instruction& loop) {
  return Exits(kernel, loop).unsafe;
}

}  // namespace samebits::ir
