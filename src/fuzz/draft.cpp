// A random kernel in the making: its builder, and the values that the next instruction may use.
#include "fuzz/draft.hpp"

#include <algorithm>

namespace samebits::fuzz {
namespace {

std::array<std::uint32_t, 3> random_workgroup_size(Random& random) {
  switch (random.below(8)) {
    case 0: return {random.one_of({1U, 2U, 3U, 7U, 8U, 16U, 31U, 33U}), 1, 1};
    case 1: return {random.between(1, 256), 1, 1};
    case 2:
    case 3: return {random.one_of({32U, 32U, 64U, 64U, 96U, 128U, 256U}), 1, 1};
    case 4:
    case 5: return {random.one_of({4U, 8U, 8U, 16U, 16U, 32U}), random.one_of({2U, 3U, 4U, 8U}), 1};
    case 6: return {random.between(1, 12), random.between(1, 9), 1};
    default: return {random.one_of({1U, 2U, 3U, 4U, 8U, 16U}), random.between(1, 4), random.between(2, 4)};
  }
}

}  // namespace

Theme::Theme(Random& random)
    : workgroup_size(random_workgroup_size(random)),
      groups{random.between(1, 3), random.one_of({1U, 1U, 2U}), random.one_of({1U, 1U, 1U, 2U})},
      edge_percent(random.one_of({3, 10, 10, 25, 60})),
      control_percent(random.one_of({0, 10, 20, 20, 30})),
      elementary(random.percent(15)),
      subgroups(random.percent(30)),
      barriers(random.percent(40)),
      atomics(random.percent(30)),
      returns(random.percent(40)),
      routines(random.percent(20)),
      specializations(random.percent(20)) {
  using enum Type;
  types = {I32, elementary ? random.one_of({F32, F32, F16}) : random.one_of({F32, F32, F32, F32, F16, F64, I32})};
  for (std::uint32_t more = random.below(3); more > 0; --more)
    types.push_back(random.one_of({I8, I16, I64, I64, F16, F32, F64}));
}

bool is_dull(Type type, Samples samples) {
  std::ranges::sort(samples);
  return std::ranges::unique(samples).begin() - samples.begin() < (type == Type::Bool ? 2 : 3);
}

Type Draft::any_type() { return random.percent(10) ? random.one_of(ir::all_types) : random.one_of(theme.types); }

ir::Bits Draft::bits(Type type) {
  return random.percent(theme.edge_percent) ? random.edge(type) : random.ordinary(type);
}

Value Draft::specialization(Type type, ir::Bits bits) {
  ir::Kernel& kernel = b.kernel();
  const auto id = static_cast<std::uint32_t>(kernel.specializations.size());
  kernel.specializations.push_back({id, "constant" + std::to_string(id), false, bits, kernel.new_value(type)});
  return kernel.specializations.back().value;
}

Value Draft::apply(Op op, const Values& operands, ir::Attributes attributes) {
  const Value result = b.apply(op, operands, attributes);
  if (kind(op) <= ir::Kind::Arithmetic)
    samples_.emplace(result, samples(op, {b.type(operands.back()), b.type(result)}, operands));
  return kind(op) <= ir::Kind::Query ? derived(result, operands) : varying(result);
}

Value Draft::convert(Op op, Type to, Value operand) {
  const Value result = b.convert(op, to, operand);
  samples_.emplace(result, samples(op, {b.type(operand), to}, {operand}));
  return derived(result, {operand});
}

Value Draft::query(Op op, std::uint32_t axis) {
  const Value result = b.query(op, axis);
  const bool is_of_group = op == Op::GroupId || op == Op::GroupCount;
  const std::uint32_t local_count = op == Op::LocalId ? theme.workgroup_size[axis] : theme.invocations();
  for (ir::Bits& sample : samples_[result]) sample = random.below(is_of_group ? theme.groups[axis] : local_count);
  return is_of_group ? result : varying(result);
}

Value Draft::load(Type type, const ir::Address& address, std::uint32_t bytes) {
  const Value result = b.load(type, address);
  const Samples indices = samples(address.index);
  const Samples guards = samples(address.guard);
  Samples& loaded = samples_[result];
  for (std::size_t i = 0; i < loaded.size(); ++i)
    loaded[i] = guards[i] != 0 && indices[i] * address.stride + address.offset < bytes ? random.ordinary(type) : 0;
  return derived(result, {address.index, address.guard});
}

Samples Draft::samples(Value value) {
  const auto [entry, is_new] = samples_.try_emplace(value);
  const auto constant = b.kernel().constant_bits(value);
  if (is_new)
    std::ranges::generate(entry->second, [&] { return constant ? *constant : random.ordinary(b.type(value)); });
  return entry->second;
}

Samples Draft::samples(Op op, ir::Typing typing, const Values& operands) {
  Samples results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::vector<ir::Bits> bits;
    for (const Value operand : operands) bits.push_back(samples(operand)[i]);
    results[i] = evaluate(op, typing, bits, b.kernel().denormals);
  }
  return results;
}

Value Draft::split(Value value) {
  const Type type = b.type(value);
  const Value threshold = b.constant(type, random.one_of(samples(value)));
  const Op less =
      is_float(type) ? random.one_of({Op::FLt, Op::FLe}) : random.one_of({Op::ULt, Op::ULe, Op::SLt, Op::SLe});
  return apply(less, random.percent(50) ? Values{value, threshold} : Values{threshold, value});
}

Value Draft::as(Type type, Value value) {
  const Type from = b.type(value);
  if (from == type) return value;
  if (from == Type::Bool) return apply(Op::Select, {value, b.constant(type, random.ordinary(type) | 1), b.zero(type)});
  if (type == Type::Bool) return split(value);
  if (is_float(type)) return convert(is_float(from) ? Op::FConvert : Op::SToF, type, value);
  if (is_float(from)) return as(type, convert(Op::Bitcast, ir::integer_type(bit_width(from)), value));
  return convert(bit_width(type) < bit_width(from) ? Op::Wrap : random.one_of({Op::ZExt, Op::SExt}), type, value);
}

Value Draft::varying(Value value) { return *varying_.insert(value).first; }

Value Draft::derived(Value value, const Values& sources) {
  return std::ranges::all_of(sources, [&](Value source) { return is_uniform(source); }) ? value : varying(value);
}

std::optional<Value> Draft::take(std::optional<Type> type, Spread spread) {
  std::vector<Offer*> fitting;
  for (Offer& offer : offers_)
    if ((!type || b.type(offer.value) == type) && (spread == Spread::Any || is_uniform(offer.value)))
      fitting.push_back(&offer);
  if (fitting.empty()) return std::nullopt;
  const auto prefer = [&](std::uint32_t chance, auto&& is_good) {
    if (std::ranges::any_of(fitting, is_good) && random.percent(chance)) std::erase_if(fitting, std::not_fn(is_good));
  };
  prefer(85, [&](const Offer* offer) { return !offer->is_dull; });
  prefer(80, [](const Offer* offer) { return offer->is_pending; });
  // The later of two draws, so that chains grow long.
  Offer* const taken = fitting[std::max({random.below(fitting.size()), random.below(fitting.size())})];
  taken->is_pending = false;
  return taken->value;
}

Value Draft::pick(Type type, Spread spread) {
  return random.percent(type == Type::Bool ? 2 : 8) ? constant(type) : pick_variable(type, spread);
}

Value Draft::pick_variable(Type type, Spread spread) {
  if (const auto value = take(type, spread)) return *value;
  const auto other = take(std::nullopt, spread);
  return other ? as(type, *other) : constant(type);
}

Value Draft::pick() {
  if (random.percent(35)) return pick(theme.types[1]);
  const auto value = take(std::nullopt, Spread::Any);
  return value && random.percent(95) ? *value : pick(any_type());
}

std::optional<Value> Draft::tentatively(const std::function<std::optional<Value>()>& attempt) {
  const std::vector<Offer> before = offers_;
  const auto value = attempt();
  if (!value) offers_ = before;
  return value;
}

Values Draft::scope(const std::function<void()>& fill) {
  const std::size_t outer = offers_.size();
  fill();
  Values pending;
  for (const Offer& offer : std::span(offers_).subspan(outer))
    if (offer.is_pending) pending.push_back(offer.value);
  offers_.resize(outer);
  return pending;
}

}  // namespace samebits::fuzz
