// Turns places into guarded addresses, and moves values through them.
#include "frontend/place.hpp"

#include <algorithm>
#include <numeric>

#include "frontend/built_ins.hpp"
#include "ir/limits.hpp"

namespace samebits::frontend {
namespace {

using Kind = DataType::Kind;

constexpr std::uint64_t address_space = std::uint64_t{1} << 32;

/// `index * scale * stride` bytes of an address.
struct Term {
  Value index;
  Value scale;
  std::uint32_t stride;
  bool operator==(const Term&) const = default;
};

/// Adds terms up in units of their common stride. In an array each index has been checked against its own length, so
/// the sum is small. In a buffer they may be anything, and the guard must keep the sum from wrapping.
ir::Address sum_of(Emitter& b, const std::vector<Term>& terms, const Place& place) {
  ir::Address sum{.index = b.i32(0), .guard = place.guard};
  for (const Term& term : terms) sum.stride = std::gcd(sum.stride, term.stride);
  const bool may_wrap = terms.size() > 1 && ir::is_binding(place.variable->space);
  for (const Term& term : terms) {
    const Value units = b.times(b.times(term.index, term.scale), b.i32(term.stride / sum.stride));
    if (may_wrap && term.stride > 1)
      sum.guard = b.both(sum.guard, b.below(term.index, b.i32((address_space - 1) / term.stride + 1)));
    const bool is_first = &term == &terms.front();
    sum.index = is_first ? units : b(Op::Add, sum.index, units);
    // Each term is now below 2^32 / stride, so it takes more than `stride` of them to carry.
    if (may_wrap && !is_first && terms.size() > sum.stride) sum.guard = b.both(sum.guard, b(Op::ULe, units, sum.index));
  }
  return sum;
}

/// Finds the addresses of a place's scalars. Neighbours share their index and guard, so that writers can merge them.
class AddressFinder {
 public:
  AddressFinder(Emitter& b, const Place& place) : b_(b), place_(place), sum_(sum_of(b, terms_, place)) {}

  std::vector<ir::Address> find() {
    visit(*place_.type, place_.first_leaf);
    return std::move(found_);
  }

 private:
  void visit(const DataType& type, std::uint32_t leaf) {
    if (type.kind == Kind::Scalar) return add(place_.variable->leaves[leaf]);
    for (const Field& field : type.fields) visit(*field.type, leaf + field.first_leaf);
    for (std::uint32_t i = 0; i < type.count; ++i) {
      indices_.push_back(b_.i32(i));
      visit(*type.element, leaf);
      indices_.pop_back();
    }
  }

  void add(const Leaf& leaf) {
    std::vector<Term> terms;
    std::uint64_t offset = std::min(leaf.offset, address_space);
    for (std::size_t i = 0; i < indices_.size(); ++i) {
      const Leaf::Dimension& dimension = leaf.dimensions[i];
      const auto known = b_.bits(indices_[i]);
      if (known && (*known == 0 || b_.bits(dimension.scale) == 1))
        offset = std::min(offset + *known * dimension.stride, address_space);
      else if (dimension.stride != 0)
        terms.push_back({indices_[i], dimension.scale, dimension.stride});
    }
    if (terms != terms_) {
      terms_ = std::move(terms);
      sum_ = sum_of(b_, terms_, place_);
    }

    ir::Address address = sum_;
    address.memory = leaf.memory;
    if (terms_.empty()) address.stride = ir::byte_size(leaf.type->scalar);
    if (offset < ir::limits::binding_bytes)
      address.offset = static_cast<std::uint32_t>(offset);
    else
      address.guard = b_.boolean(false);
    found_.push_back(address);
  }

  Emitter& b_;
  const Place& place_;
  Values indices_ = place_.indices;
  std::vector<Term> terms_;
  ir::Address sum_;
  std::vector<ir::Address> found_;
};

/// Calls `access` with the number and address of each scalar, in the order in which they lie in memory.
void for_each_address(Emitter& b, const Place& place, auto&& access) {
  const std::vector<ir::Address> all = addresses(b, place);
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::tuple(all[i].memory, all[i].offset, i); });
  for (const std::size_t i : order) access(i, all[i]);
}

Values load_scalars(Emitter& b, Place place) {
  Values values = b.zeros(place.type->scalars);
  if (!place.variable) return values;
  if (place.variable->built_in) {
    values = built_in(b, *place.variable->built_in);
    if (!place.indices.empty()) values = {b.choose(place.indices.front(), values)};
    if (b.kernel().types(values) != place.type->scalars) b.refuse("a built-in variable has the wrong type");
    return values;
  }
  if (place.variable->is_assigned) place.guard = b.both(place.guard, b.load(Type::Bool, *place.variable->is_assigned));
  for_each_address(b, place, [&](std::size_t i, const ir::Address& at) { values[i] = b.load(b.type(values[i]), at); });
  return values;
}

/// The place one dimension further in, by an index that is known to be inside.
Place inside(Place place, Value index) {
  place.type = place.type->element;
  place.indices.push_back(index);
  return place;
}

/// The two types have the same shape, though their layouts may differ.
void copy(Emitter& b, const Place& to, const Place& from) {
  const DataType& type = *to.type;
  if (!type.is_large) return store(b, to, load_scalars(b, from));
  for (std::uint32_t i = 0; i < type.fields.size(); ++i) copy(b, part(b, to, i), part(b, from, i));
  if (type.kind != Kind::Array) return;
  if (!type.length) b.refuse("a runtime array cannot be copied as a whole");
  b.repeat(*type.length, [&](Value i) { copy(b, inside(to, i), inside(from, i)); });
}

bool never_changes(const Emitter& b, const Variable& variable) {
  if (ir::is_binding(variable.space)) return !b.kernel()[variable.binding].is_writable();
  return variable.space == ir::Space::Constant && !variable.is_assigned;
}

}  // namespace

Place whole(Emitter& b, Variable variable, const DataType& type) {
  return {std::make_shared<Variable>(std::move(variable)), &type, b.boolean(true)};
}

Place temporary(Emitter& b, const std::string& name, const DataType& type) {
  return whole(b, allocate(b, name, ir::Space::Private, type), type);
}

Place part(Emitter& b, Place place, std::uint32_t i) {
  if (place.type->kind != Kind::Struct) return element(b, std::move(place), b.i32(i));
  place.first_leaf += place.type->fields.at(i).first_leaf;
  place.type = place.type->fields[i].type;
  return place;
}

Place element(Emitter& b, Place place, Value index, bool is_signed) {
  if (b.type(index) == Type::I64)
    place.guard = b.both(place.guard, b.below(index, b.integer_like(index, address_space)));
  index = b.resize(index, Type::I32, is_signed);
  if (place.variable && !ir::is_binding(place.variable->space) && place.type->length)
    place.guard = b.both(place.guard, b.below(index, *place.type->length));
  return inside(std::move(place), index);
}

std::vector<ir::Address> addresses(Emitter& b, const Place& place) { return AddressFinder(b, place).find(); }

Object view(Emitter& b, const Place& place) {
  if (place.type->is_large || place.type->kind == Kind::Opaque) return place;
  return load_scalars(b, place);
}

Object load(Emitter& b, const Place& place) {
  if (!place.type->is_large || never_changes(b, *place.variable)) return view(b, place);
  Place snapshot = temporary(b, "copy", *place.type);
  copy(b, snapshot, place);
  return snapshot;
}

void store(Emitter& b, const Place& place, const Object& value) {
  // A table has its contents already, and they are all that is ever stored to it.
  if (place.variable->is_assigned) return b.store(*place.variable->is_assigned, b.boolean(true));
  if (place.variable->space == ir::Space::Constant) return;
  if (place.variable->built_in || place.type->kind == Kind::Opaque || never_changes(b, *place.variable))
    b.refuse("a store to a variable that is read-only");
  if (place.type->is_large) return copy(b, place, std::get<Place>(value));
  const auto& scalars = std::get<Values>(value);
  b.spend(scalars.size());
  for_each_address(b, place, [&](std::size_t i, const ir::Address& at) { b.store(at, scalars.at(i)); });
}

Object zero_object(Emitter& b, const DataType& type) {
  if (!type.is_plain) b.refuse_feature("null or undefined pointers and images");
  if (type.is_large) return Place{.type = &type, .guard = b.boolean(true)};
  return b.zeros(type.scalars);
}

}  // namespace samebits::frontend
