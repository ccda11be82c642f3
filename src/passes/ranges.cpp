// Intervals flow forwards. A loop parameter's is guessed, and the kernel is scanned again until every guess holds.
#include "passes/ranges.hpp"

#include <algorithm>
#include <bit>

namespace samebits::passes {
namespace {

using enum Op;

Range hull(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

Range truth_of(bool always, bool never) { return {always ? 1U : 0U, never ? 0U : 1U}; }

/// For operands of at most 32 bits, so that nothing here overflows. A result past its type means that it may wrap.
std::optional<Range> unsigned_result(Op op, Range x, Range y) {
  const Bits bits_of_either = std::bit_ceil(std::max(x.most, y.most) + 1) - 1;
  const bool is_small_shift = y.most < 32;
  switch (op) {
    case Add: return Range{x.least + y.least, x.most + y.most};
    case Sub: return x.least >= y.most ? std::optional(Range{x.least - y.most, x.most - y.least}) : std::nullopt;
    case Mul: return Range{x.least * y.least, x.most * y.most};
    case UDiv: return Range{y.least == 0 ? 0 : x.least / y.most, x.most / std::max<Bits>(y.least, 1)};
    case URem: return Range{0, std::min(x.most, std::max<Bits>(y.most, 1) - 1)};
    case UMin: return Range{std::min(x.least, y.least), std::min(x.most, y.most)};
    case UMax: return Range{std::max(x.least, y.least), std::max(x.most, y.most)};
    case And: return Range{0, std::min(x.most, y.most)};
    case Or: return Range{std::max(x.least, y.least), bits_of_either};
    case Xor: return Range{0, bits_of_either};
    case Shl: return is_small_shift ? std::optional(Range{x.least << y.least, x.most << y.most}) : std::nullopt;
    case LShr: return is_small_shift ? Range{x.least >> y.most, x.most >> y.least} : Range{0, x.most};
    case ULt: return truth_of(x.most < y.least, x.least >= y.most);
    case ULe: return truth_of(x.most <= y.least, x.least > y.most);
    case Eq: return truth_of(false, x.most < y.least || y.most < x.least);
    case Ne: return truth_of(x.most < y.least || y.most < x.least, false);
    default: return std::nullopt;
  }
}

/// The operation that gives the same result when no operand is negative.
Op unsigned_twin(Op op) {
  constexpr std::array<std::pair<Op, Op>, 7> twins = {
      {{SDiv, UDiv}, {SRem, URem}, {SMin, UMin}, {SMax, UMax}, {AShr, LShr}, {SLt, ULt}, {SLe, ULe}}};
  const auto* const twin = std::ranges::find(twins, op, &std::pair<Op, Op>::first);
  return twin == twins.end() ? op : twin->second;
}

}  // namespace

Ranges::Ranges(const Kernel& kernel, std::uint32_t gang_lanes)
    : kernel_(kernel), joins_(kernel), gang_lanes_(gang_lanes), definitions_(kernel.value_count()) {
  for (std::uint32_t i = 0; i < kernel.value_count(); ++i) {
    const auto bits = kernel.constant_bits(Value{i});
    ranges_.push_back({bits.value_or(0), bits.value_or(all_ones(kernel.type(Value{i})))});
  }
  while (std::exchange(has_failed_guess_, false)) {
    joined_.clear();
    for (const Routine& routine : kernel.routines) scan(routine.body);
    scan(kernel.body);
  }
}

void Ranges::scan(const Region& region) {
  const std::size_t outer = overridden_.size();
  for (const Instruction& instruction : region.instructions) {
    const auto targets = joins_.targets(instruction);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Range range = of(instruction.operands[i]);
      Range& joined = joined_.try_emplace(targets[i], range).first->second;
      joined = hull(joined, range);
    }
    if (is_access(instruction.op)) indices_[&instruction] = of(instruction.operands[0]);
    if (instruction.is_construct()) {
      scan_construct(instruction);
    } else if (instruction.results.size() == 1) {
      ranges_[index(instruction.result())] = compute(instruction);
      definitions_[index(instruction.result())] = &instruction;
    }
  }
  forget(outer);
}

void Ranges::scan_construct(const Instruction& construct) {
  if (construct.op == Loop) scan_loop(construct);
  if (construct.op == Block) scan(construct.regions[0]);
  if (construct.op == If) {
    for (const int arm : {0, 1}) {
      const std::size_t outer = overridden_.size();
      assume(construct.operands[0], arm == 0);
      scan(construct.regions[arm]);
      forget(outer);
    }
    const auto& then = construct.regions[0].instructions;
    if (then.size() == 1 && then[0].op == Break && then[0].attributes.label != construct.attributes.label)
      assume(construct.operands[0], false);
  }
  for (const Value result : construct.results)
    if (joined_.contains(result)) ranges_[index(result)] = joined_[result];
}

void Ranges::scan_loop(const Instruction& loop) {
  const Region& body = loop.regions[0];
  for (const Value parameter : body.parameters) {
    // First that it only falls, then that it only rises and stays positive, then nothing.
    const Range initial = joined_[parameter];
    const Bits all = all_ones(kernel_.type(parameter));
    const std::array<Range, 3> guesses = {
        {{0, initial.most}, {initial.least, std::max(initial.most, all / 2)}, {0, all}}};
    ranges_[index(parameter)] = guesses.at(failed_guesses_[parameter]);
  }
  scan(body);
  for (const Value parameter : body.parameters) {
    if (joined_[parameter].least >= of(parameter).least && joined_[parameter].most <= of(parameter).most) continue;
    ++failed_guesses_[parameter];
    has_failed_guess_ = true;
  }
}

Range Ranges::compute(const Instruction& instruction) const {
  const Type type = kernel_.type(instruction.result());
  const Range anything = {0, all_ones(type)};
  const Values& operands = instruction.operands;
  Op op = instruction.op;
  if (op == LocalIndex || op == LocalId) {
    const std::span sides(kernel_.workgroup_size);
    Bits count = 1;
    for (const Value side : op == LocalId ? sides.subspan(instruction.attributes.number, 1) : sides.subspan(0))
      count = std::min(count * of(side).most, anything.most);
    return {0, count - 1};
  }
  if (op == GangLane) return {0, gang_lanes_ - 1};
  if (op == Gang) return {0, (kernel_.invocations() - 1) / gang_lanes_};
  if (kind(op) != Kind::Exact || is_float(type)) return anything;
  if (op == Select) return hull(of(operands[1]), of(operands[2]));
  if (op == PopCount || op == Clz) return {0, bit_width(type)};
  const Range x = of(operands[0]);
  if (op == ZExt || op == Wrap) return x.most <= anything.most ? x : anything;

  const Type operand_type = kernel_.type(operands[0]);
  if (operands.size() != 2 || bit_width(operand_type) > 32) return anything;
  const Range y = of(operands[1]);
  const Bits sign = sign_bit(operand_type);
  if (op == SMax && y.most < sign && x.most >= sign) return {y.least, sign - 1};
  if (op == Add && y.least == y.most && x.least + y.least > anything.most)  // always wraps: it subtracts a constant
    return {(x.least + y.least) & anything.most, (x.most + y.least) & anything.most};
  if (x.most < sign && y.most < sign) op = unsigned_twin(op);
  if ((op == Shl || op == LShr) && y.most >= bit_width(type)) return anything;
  const auto range = unsigned_result(op, x, y);
  return range && range->most <= anything.most ? *range : anything;
}

void Ranges::assume(Value condition, bool truth, int depth) {
  const Instruction* definition = definitions_[index(condition)];
  if (definition == nullptr || depth > 4) return;
  const Op op = definition->op;
  const Values& x = definition->operands;
  if (op == Not) assume(x[0], !truth, depth + 1);
  if (op == (truth ? And : Or))
    for (const Value part : x) assume(part, truth, depth + 1);
  if (op == ULt || op == ULe || op == SLt || op == SLe)
    assume_less(x[truth ? 0 : 1], x[truth ? 1 : 0], (op == ULe || op == SLe) == truth, op == SLt || op == SLe);
}

void Ranges::assume_less(Value x, Value y, bool or_equal, bool is_signed) {
  const Type type = kernel_.type(x);
  const Bits top = is_signed ? sign_bit(type) - 1 : all_ones(type);
  // If x may be negative, its bits have no bound. If it is not, y is not either.
  if (of(x).most > top) return;
  const Bits gap = or_equal ? 0 : 1;
  const Bits y_most = std::min(of(y).most, top);
  if (y_most < gap || of(x).least > y_most - gap) return;  // never so
  narrow(y, {of(x).least + gap, y_most});
  narrow(x, {0, y_most - gap});
}

void Ranges::narrow(Value value, Range range) {
  Range& current = ranges_[index(value)];
  const Range both = {std::max(current.least, range.least), std::min(current.most, range.most)};
  if (both.least > both.most) return;
  overridden_.emplace_back(value, std::exchange(current, both));
}

void Ranges::forget(std::size_t assumptions_to_keep) {
  for (; overridden_.size() > assumptions_to_keep; overridden_.pop_back())
    ranges_[index(overridden_.back().first)] = overridden_.back().second;
}

}  // namespace samebits::passes
