// Random computations: rows of the operation table, conditions, and indices in the shapes that compilers recognise.
#include "fuzz/expressions.hpp"

#include <algorithm>
#include <bit>

#include "ir/signature.hpp"

namespace samebits::fuzz {
namespace {

using ir::Kind;

/// A value that counts up from zero across invocations or workgroups, or any i32 that is on offer.
Value coordinate(Draft& draft, Spread spread) {
  if (draft.is_pure || draft.random.percent(35)) return draft.pick_variable(Type::I32, spread);
  if (spread == Spread::Uniform || draft.random.percent(10))
    return draft.query(Op::GroupId, draft.random.one_of({0, 0, 0, 1}));
  const std::uint32_t axis = draft.random.percent(draft.theme.workgroup_size[1] > 1 ? 40 : 5) ? 1 : 0;
  switch (draft.random.below(4)) {
    case 0: return draft.query(Op::LocalIndex);
    case 1: return draft.query(Op::LocalId, axis);
    case 2: return random_query(draft);
    default: {
      const Value start = draft.apply(Op::Mul, draft.query(Op::GroupId, axis), draft.theme.workgroup_size[axis]);
      return draft.apply(Op::Add, {start, draft.query(Op::LocalId, axis)});
    }
  }
}

Value affine_index(Draft& draft, std::uint32_t count, Spread spread) {
  Random& random = draft.random;
  Value index = coordinate(draft, spread);
  if (random.percent(25)) index = draft.apply(Op::Mul, index, random.one_of({2U, 3U, 4U, 5U, -1U, 0x40000001U}));
  if (random.percent(10)) index = draft.apply(random.one_of({Op::Shl, Op::LShr, Op::UDiv, Op::Xor}), index, 2);
  if (spread == Spread::Any && !draft.is_pure && random.percent(20)) {
    const std::uint32_t width = draft.theme.workgroup_size[0] + random.below(9);
    index = draft.apply(Op::Add, {draft.apply(Op::Mul, draft.query(Op::LocalId, 1), width), index});
  }
  if (random.percent(50)) return index;
  if (random.percent(30)) return draft.apply(Op::Add, {index, bounded_index(draft, count / 2 + 1, Spread::Uniform)});
  // Some lanes then cross the start of the memory, its end, or the limit of a signed number.
  const std::uint32_t small = random.between(1, 9);
  if (random.percent(30)) return draft.apply(Op::Sub, index, small);
  return draft.apply(Op::Add, index, random.one_of({small, small, count - small, -small, 0x80000000 - small}));
}

/// Keeps an operand in the domain of a function that is NaN on half of all floats.
Value tamed(Draft& draft, Op op, Value operand) {
  const auto is_one_of = [&](std::initializer_list<Op> ops) { return std::ranges::count(ops, op) > 0; };
  if (is_one_of({Op::Sqrt, Op::Rsqrt, Op::Log, Op::Log2, Op::Pow, Op::Acosh, Op::FToU}))
    return draft.apply(Op::FAbs, {operand});
  if (is_one_of({Op::Asin, Op::Acos, Op::Atanh}))
    return draft.apply(Op::FMul, {operand, draft.b.real(draft.b.type(operand), 0.125)});
  return operand;
}

Value other_operand(Draft& draft, Op op, Type type) {
  if (op == Op::Shuffle && draft.random.percent(85)) {
    if (draft.random.percent(40)) return bounded_index(draft, ir::subgroup_size + 2);
    const Op step = draft.random.one_of({Op::Xor, Op::Add, Op::Sub});
    return draft.apply(step, {draft.query(Op::SubgroupLane), draft.b.i32(draft.random.between(1, 17))});
  }
  // The identities of a folder are about edge constants.
  return draft.random.percent(8) ? draft.b.constant(type, draft.random.edge(type)) : draft.pick(type);
}

std::vector<std::pair<const ir::Operation*, ir::Typing>> rows_that_take(Draft& draft, Type type,
                                                                        std::initializer_list<Kind> kinds) {
  std::vector<std::pair<const ir::Operation*, ir::Typing>> rows;
  for (const ir::Operation& row : ir::operations()) {
    if (row.signature.lowered_only || std::ranges::count(kinds, row.kind) == 0) continue;
    for (const ir::Typing typing : typings(row.signature)) {
      const bool is_preferred = typing.result == type || std::ranges::count(draft.theme.types, typing.result) > 0;
      if (typing.operand == type && (is_preferred || draft.random.percent(40))) rows.emplace_back(&row, typing);
    }
  }
  return rows;
}

std::optional<Value> attempt_operation(Draft& draft, std::initializer_list<Kind> kinds) {
  Random& random = draft.random;
  const Value first = draft.pick();
  const auto rows = rows_that_take(draft, draft.b.type(first), kinds);
  if (rows.empty()) return std::nullopt;
  const auto [row, typing] = random.one_of(rows);

  Values operands;
  const std::string_view letters = row->signature.operands;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    if (i != letters.find('T')) {
      operands.push_back(other_operand(draft, row->op, type_of(letters[i], typing)));
    } else {
      operands.push_back(random.percent(65) ? tamed(draft, row->op, first) : first);
    }
  }
  if (letters == "TT" && random.percent(20)) std::swap(operands[0], operands[1]);
  if (row->kind <= Kind::Arithmetic && is_dull(typing.result, draft.samples(row->op, typing, operands)) &&
      random.percent(85))
    return std::nullopt;

  if (row->signature.result == "U") return draft.convert(row->op, typing.result, operands[0]);
  ir::Attributes attributes;
  if (row->has('c')) attributes.combine = random_combine(random, row->op, typing.operand);
  if (row->has('n')) attributes.number = random.percent(50) ? ir::subgroup_size : 1U << random.below(5);
  return draft.apply(row->op, operands, attributes);
}

}  // namespace

Op random_combine(Random& random, Op op, Type type) {
  std::vector<Op> combines;
  for (const ir::Operation& row : ir::operations())
    if (takes_combine(op, row.op, type)) combines.push_back(row.op);
  return random.one_of(combines);
}

std::optional<Value> random_operation(Draft& draft, std::initializer_list<Kind> kinds) {
  return draft.tentatively([&] { return attempt_operation(draft, kinds); });
}

Value random_query(Draft& draft) {
  std::vector<const ir::Operation*> rows;
  for (const ir::Operation& row : ir::operations())
    if (row.kind == Kind::Query && !row.signature.lowered_only && !row.has('m')) rows.push_back(&row);
  const ir::Operation* const row = draft.random.one_of(rows);
  return draft.query(row->op, row->has('n') ? draft.random.below(3) : 0);
}

Value random_condition(Draft& draft, Spread spread) {
  Random& random = draft.random;
  switch (random.below(5)) {
    case 0:
    case 1: return draft.pick(Type::Bool, spread);
    case 2: {
      const Value bit = draft.apply(Op::And, {coordinate(draft, spread), draft.b.i32(1U << random.below(3))});
      return draft.apply(random.one_of({Op::Eq, Op::Ne}), bit, 0);
    }
    case 3: return draft.split(coordinate(draft, spread));
    default: return draft.split(draft.pick_variable(random.one_of(draft.theme.types), spread));
  }
}

Value rare_condition(Draft& draft, Spread spread) {
  Random& random = draft.random;
  if (random.percent(25)) return random_condition(draft, spread);
  const Value x = coordinate(draft, spread);
  const std::uint32_t invocations = draft.theme.invocations();
  if (spread == Spread::Any && !draft.is_pure && random.percent(40))
    return draft.apply(Op::ULe,
                       {draft.b.i32(random.between(invocations / 2, invocations)), draft.query(Op::LocalIndex)});
  const Value low = draft.apply(Op::And, x, random.one_of({3, 7}));
  return draft.apply(Op::Eq, low, random.between(1, 3));
}

Value bounded_index(Draft& draft, std::uint32_t count, Spread spread) {
  Random& random = draft.random;
  if (count == 1 || random.percent(15)) return draft.b.i32(random.below(count));
  const Value x = random.percent(50) ? draft.pick_variable(Type::I32, spread) : coordinate(draft, spread);
  switch (random.below(6)) {
    case 0: return draft.apply(Op::UMin, x, count - 1);
    case 1: return draft.apply(Op::SMin, draft.apply(Op::SMax, draft.apply(Op::Sub, x, 2), 0), count - 1);
    case 2:
    case 3: return draft.apply(Op::And, x, std::bit_floor(count) - 1);
    default: return draft.apply(Op::URem, x, count);
  }
}

Value random_index(Draft& draft, std::uint32_t count, Spread spread) {
  Random& random = draft.random;
  if (count > 0 && count < draft.theme.invocations() && random.percent(50)) return bounded_index(draft, count, spread);
  switch (random.below(10)) {
    case 0: return draft.b.i32(random.percent(85) ? random.below(count + 1) : draft.bits(Type::I32));
    // A bound that is one or two too high must not remove the check.
    case 1: return bounded_index(draft, count + random.between(1, 2), spread);
    case 2: {
      const Value index = affine_index(draft, count, spread);
      return draft.apply(random.one_of({Op::SRem, Op::SMin}), index, count);
    }
    case 3:
    case 4:
    case 5: return bounded_index(draft, std::max(count, 1U), spread);
    case 6: return draft.apply(Op::UMin, affine_index(draft, count, spread), count - 1);
    default: return affine_index(draft, count, spread);
  }
}

}  // namespace samebits::fuzz
