// Random loads, stores and atomics that keep to the rule of their area.
#include "fuzz/accesses.hpp"

#include <algorithm>

#include "fuzz/expressions.hpp"
#include "ir/order_dependence.hpp"

namespace samebits::fuzz {
namespace {

using ir::Address;

/// `count` scalars of `type`, side by side from `first`.
struct Run {
  Address first;
  Type type;
  std::uint32_t count;

  [[nodiscard]] Address operator[](std::uint32_t i) const {
    Address address = first;
    address.offset += i * byte_size(type);
    return address;
  }
};

/// A binding may be accessed as another type than it was before, which must not mislead load forwarding.
Type accessed_type(Draft& draft, const Area& area) {
  if (!is_binding(draft.b.kernel()[area.id].space) || area.rule == Rule::Accumulating || draft.random.percent(75))
    return area.type;
  const Type type = draft.any_type();
  return type != Type::Bool && area.cell_bytes % byte_size(type) == 0 ? type : area.type;
}

Value random_guard(Draft& draft, Spread spread) {
  return draft.random.percent(90) ? draft.b.boolean(true) : random_condition(draft, spread);
}

Run run_anywhere(Draft& draft, const Area& area, Type type, Spread spread) {
  Random& random = draft.random;
  const std::uint32_t size = byte_size(type);
  Run run{draft.b.element(area.id, type, draft.b.i32(0)), type, 1};
  if (area.bytes > size || random.percent(10)) {
    if (area.rule != Rule::Accumulating) run.count = random.one_of({1, 1, 1, 1, 2, 3, 4});
    run.first.stride *= random.percent(70) ? run.count : random.one_of({0, 1, 1, 1, 2, 2, 3, 4, 7});
    if (random.percent(20)) run.first.offset = size * (random.percent(95) ? random.below(5) : -8U / size - 4);
    const std::uint32_t records = area.bytes / std::max(run.first.stride, size);
    run.first.index = random_index(draft, records, spread);
    if (random.percent(8)) {
      run.first.guard = draft.apply(random.one_of({Op::ULt, Op::ULe, Op::SLt}), run.first.index, records);
      return run;
    }
  }
  run.first.guard = random_guard(draft, spread);
  return run;
}

Run run_in_cell(Draft& draft, const Area& area, Type type, Value owner) {
  Random& random = draft.random;
  const std::uint32_t size = byte_size(type);
  const std::uint32_t scalars = area.cell_bytes / size;
  const std::uint32_t count = random.percent(70) ? std::min(scalars, 4U) : random.between(1, std::min(scalars, 4U));
  Address first{area.id, owner, area.cell_bytes, size * random.below(scalars - count + 1)};
  // One plane past the last is out of range, and still no other owner's.
  const std::uint32_t planes = area.planes + (random.percent(15) ? 1 : 0);
  if (random.percent(70)) {
    first.offset += random.below(planes) * area.owners * area.cell_bytes;
  } else {
    first.index = draft.apply(Op::Add, {draft.apply(Op::Mul, bounded_index(draft, planes), area.owners), owner});
  }
  if (random.percent(15)) {
    first.index = draft.apply(Op::Mul, first.index, scalars);
    first.stride = size;
  }
  if (random.percent(6)) {
    const Value far = draft.apply(Op::Or, first.index, random.one_of({1U << 31, 1U << 30, 1U << 29, -1U}));
    first.index = draft.apply(Op::Select, {rare_condition(draft, Spread::Any), far, first.index});
  }
  first.guard = random_guard(draft, Spread::Any);
  return {first, type, count};
}

Run random_run(Draft& draft, const Area& area, Spread spread) {
  const Type type = accessed_type(draft, area);
  if (area.rule == Rule::Owned) return run_in_cell(draft, area, type, area.owner);
  if (area.rule != Rule::Lent || !is_binding(draft.b.kernel()[area.id].space))
    return run_anywhere(draft, area, type, spread);
  const Value neighbour = bounded_index(draft, draft.theme.invocations());
  return run_in_cell(draft, area, type, draft.apply(Op::Add, {area.first_owner.value(), neighbour}));
}

}  // namespace

void random_read(Draft& draft, const Area& area, Spread spread) {
  const Run run = random_run(draft, area, spread);
  const bool is_settled = area.rule == Rule::ReadOnly || area.rule == Rule::Lent;
  for (std::uint32_t i = 0; i < run.count; ++i) {
    const Value value = draft.load(run.type, run[i], area.bytes);
    draft.offer(is_settled ? value : draft.varying(value));
  }
}

void random_write(Draft& draft, const Area& area) {
  const Run run = random_run(draft, area, Spread::Any);
  for (std::uint32_t i = 0; i < run.count; ++i) draft.b.store(run[i], draft.pick(run.type));
}

void fill(Draft& draft, const Area& area, const Area& input, Value global_index) {
  const std::uint32_t size = byte_size(area.type);
  const bool is_private = area.rule == Rule::Private;
  const std::uint32_t count = (is_private ? area.bytes : area.cell_bytes) / size;
  if (count == 1) {
    draft.b.store(draft.b.element(area.id, area.type, is_private ? draft.b.i32(0) : area.owner), draft.pick(area.type));
    return;
  }
  draft.b.repeat(draft.b.i32(count), [&](Value i) {
    const Value source = draft.apply(Op::Add, {global_index, i});
    const Value value = draft.as(area.type, draft.b.load(input.type, draft.b.element(input.id, input.type, source)));
    const Value place = is_private ? i : draft.apply(Op::Add, {draft.apply(Op::Mul, area.owner, count), i});
    draft.b.store(draft.b.element(area.id, area.type, place), value);
  });
}

void random_atomic(Draft& draft, const Area& area) {
  const Run run = random_run(draft, area, Spread::Any);
  if (area.rule == Rule::Accumulating) {
    draft.b.atomic(Op::Atomic, run.first, {draft.pick(run.type)}, area.combine);
    return;
  }
  std::vector<Op> ops;
  for (const ir::Operation& row : ir::operations())
    if (is_atomic(row.op) && row.signature.domain.contains(run.type))
      ops.insert(ops.end(), row.has('c') ? 3 : 1, row.op);
  if (ops.empty()) return;
  const Op op = draft.random.one_of(ops);
  Values operands = {draft.pick(run.type)};
  // A comparison with a value that is picked at random would always fail.
  if (op == Op::CompareExchange) {
    const Value present = draft.varying(draft.b.load(run.type, run.first));
    operands.insert(operands.begin(),
                    draft.apply(Op::Select, {random_condition(draft, Spread::Any), present, draft.pick(run.type)}));
  }
  const Op combine = operation(op).has('c') ? random_combine(draft.random, op, run.type) : Op{};
  const Value old = draft.varying(draft.b.atomic(op, run.first, operands, combine));
  if (draft.random.percent(80)) draft.offer(old);
  if (draft.random.percent(15)) draft.b.emit(Op::Fence);
}

void exchange_in_subgroup(Draft& draft, const Area& area) {
  Address address{area.id, area.owner, area.cell_bytes, 0, draft.b.boolean(true)};
  draft.b.store(address, draft.pick(area.type));
  draft.b.emit(Op::SubgroupBarrier);
  // An inactive lane gives zero, and so an index that is out of range: no barrier has ordered its cell.
  const Value lane = draft.apply(Op::Xor, {draft.query(Op::SubgroupLane), draft.b.i32(draft.random.between(1, 31))});
  address.index = draft.apply(Op::Sub, draft.apply(Op::Shuffle, {draft.apply(Op::Add, area.owner, 1), lane}), 1);
  draft.offer(draft.varying(draft.b.load(area.type, address)));
  draft.b.emit(Op::SubgroupBarrier);
}

void Output::write(Value value, bool in_loop) {
  const Type own = draft_.b.type(value);
  const bool mixes = in_loop && draft_.random.percent(60);
  Type type = mixes ? ir::integer_type(bit_width(own)) : own;
  if (own == Type::Bool) type = Type::I32;
  value = draft_.as(type, value);

  Address column = draft_.b.element(ir::MemoryId{0}, type, row_);
  column.offset = bytes_;
  bytes_ += (draft_.theme.all_invocations() * byte_size(type) + 7) / 8 * 8;
  if (mixes) value = draft_.b(Op::Add, draft_.b.load(type, column), value);
  draft_.b.store(column, value);
}

}  // namespace samebits::fuzz
