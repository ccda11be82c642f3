// Appends instructions to a region.
#include "ir/builder.hpp"

namespace samebits::ir {
namespace {

Attributes attributes_of(const Address& address, Op combine = {}) {
  return {.memory = address.memory, .stride = address.stride, .offset = address.offset, .combine = combine};
}

}  // namespace

Values Builder::zeros(std::span<const Type> types) {
  Values values;
  for (const Type type : types) values.push_back(zero(type));
  return values;
}

Values Builder::new_values(std::span<const Type> types) {
  Values values;
  for (const Type type : types) values.push_back(kernel_.new_value(type));
  return values;
}

Value Builder::apply(Op op, Values operands, Attributes attributes) {
  const Signature& signature = operation(op).signature;
  Type result = signature.result == "b" ? Type::Bool : Type::I32;
  if (signature.result == "T") result = type(operands[signature.operands.find('T')]);
  return emit(op, std::move(operands), {&result, 1}, attributes).front();
}

Values Builder::emit(Op op, Values operands, std::span<const Type> results, Attributes attributes) {
  Values values = new_values(results);
  append({op, std::move(operands), values, attributes, {}, location});
  return values;
}

MemoryId Builder::array(std::string name, Space space, Type element, Value length) {
  return kernel_.add({.name = std::move(name), .space = space, .element = element, .length = length});
}

Address Builder::variable(std::string name, Type type) {
  return element(array(std::move(name), Space::Private, type, i32(1)), type, i32(0));
}

Address Builder::element(MemoryId memory, Type type, Value index) {
  return {.memory = memory, .index = index, .stride = byte_size(type), .guard = boolean(true)};
}

Value Builder::load(Type type, const Address& address) {
  return emit(Op::Load, {address.index, address.guard}, {&type, 1}, attributes_of(address)).front();
}

void Builder::store(const Address& address, Value value) {
  emit(Op::Store, {address.index, address.guard, value}, {}, attributes_of(address));
}

Value Builder::atomic(Op op, const Address& address, const Values& operands, Op combine) {
  Values all = operands;
  all.insert(all.begin(), {address.index, address.guard});
  return apply(op, std::move(all), attributes_of(address, combine));
}

Values Builder::block(std::span<const Type> results, const Fill& body) {
  const Label label = kernel_.new_label();
  std::vector<Region> regions;
  regions.push_back(region({}, [&] { body(label); }));
  return construct(Op::Block, label, {}, results, std::move(regions));
}

Values Builder::branch(Value condition, std::span<const Type> results, const Fill& then, const Fill& otherwise) {
  const Label label = kernel_.new_label();
  std::vector<Region> regions;
  regions.push_back(region({}, [&] { then(label); }));
  regions.push_back(region({}, [&] { otherwise(label); }));
  return construct(Op::If, label, {condition}, results, std::move(regions));
}

Values Builder::loop(Values initial, std::span<const Type> results, const FillLoop& body) {
  const Label label = kernel_.new_label();
  const Values parameters = new_values(kernel_.types(initial));
  std::vector<Region> regions;
  regions.push_back(region(parameters, [&] { body(label, parameters); }));
  return construct(Op::Loop, label, std::move(initial), results, std::move(regions));
}

void Builder::when(Value condition, const std::function<void()>& then) {
  branch(condition, {}, [&](Label) { then(); }, [](Label) {});
}

void Builder::repeat(Value count, const std::function<void(Value)>& body) {
  loop({i32(0)}, {}, [&](Label label, const Values& i) {
    when(apply(Op::ULe, {count, i[0]}), [&] { break_to(label); });
    body(i[0]);
    yield({apply(Op::Add, {i[0], i32(1)})});
  });
}

bool Builder::is_closed() const {
  return !region_->instructions.empty() && region_->instructions.back().is_terminator();
}

Region Builder::region(Values parameters, const std::function<void()>& fill) {
  Region inner{std::move(parameters), {}};
  Region* const outer = std::exchange(region_, &inner);
  const Location start = location;
  fill();
  yield();
  region_ = outer;
  location = start;
  return inner;
}

void Builder::append(Instruction instruction) {
  if (!is_closed()) region_->instructions.push_back(std::move(instruction));
}

Values Builder::construct(Op op, Label label, Values operands, std::span<const Type> results,
                          std::vector<Region> regions) {
  Values values = new_values(results);
  append({op, std::move(operands), values, {.label = label}, std::move(regions), location});
  return values;
}

}  // namespace samebits::ir
