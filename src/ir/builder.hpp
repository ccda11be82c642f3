// Appends instructions to a region. It folds nothing and checks nothing: `verify` does that.
//
//   Builder b(kernel, kernel.body);
//   const Value i = b.query(Op::LocalIndex);
//   b.when(b(Op::ULt, i, b.i32(10)), [&] { b.store(b.element(out, Type::I32, i), i); });
//   b.yield();
#pragma once

#include <functional>
#include <initializer_list>

#include "ir/kernel.hpp"

namespace samebits::ir {

/// Byte `index * stride + offset` of a memory, to be touched only if `guard` holds.
struct Address {
  MemoryId memory = {};
  Value index = {};
  std::uint32_t stride = 0;
  std::uint32_t offset = 0;
  Value guard = {};
};

class Builder {
 public:
  /// Fills a region of a construct. A region that it leaves open is closed by a yield of nothing.
  using Fill = std::function<void(Label construct)>;
  using FillLoop = std::function<void(Label loop, const Values& parameters)>;

  Builder(Kernel& kernel, Region& region) : kernel_(kernel), region_(&region) {}

  Location location;  ///< Given to each new instruction.

  [[nodiscard]] Kernel& kernel() const { return kernel_; }
  [[nodiscard]] Type type(Value value) const { return kernel_.type(value); }

  Value constant(Type type, Bits bits) { return kernel_.constant(type, bits); }
  Value zero(Type type) { return constant(type, 0); }
  Value boolean(bool truth) { return constant(Type::Bool, truth ? 1 : 0); }
  Value i32(std::uint32_t number) { return constant(Type::I32, number); }
  Value real(Type type, double number) { return constant(type, from_double(type, number)); }
  Values zeros(std::span<const Type> types);

  /// An instruction with one result, whose type follows from the operands.
  Value apply(Op op, Values operands, Attributes attributes = {});
  Value operator()(Op op, std::same_as<Value> auto... operands) { return apply(op, {operands...}); }
  Value convert(Op op, Type to, Value operand) { return emit(op, {operand}, {&to, 1}).front(); }
  Value query(Op op, std::uint32_t number = 0) { return apply(op, {}, {.number = number}); }

  /// Any instruction that has no region.
  Values emit(Op op, Values operands = {}, std::span<const Type> results = {}, Attributes attributes = {});

  /// A new array of private or workgroup memory.
  MemoryId array(std::string name, Space space, Type element, Value length);
  /// The address of a new private scalar.
  Address variable(std::string name, Type type);
  /// Element `index` of a memory that is read as an array of `type`.
  Address element(MemoryId memory, Type type, Value index);

  Value load(Type type, const Address& address);
  void store(const Address& address, Value value);
  /// An Atomic with its `combine`, an Exchange or a CompareExchange.
  Value atomic(Op op, const Address& address, const Values& operands, Op combine = {});
  void clear(MemoryId memory) { emit(Op::Clear, {}, {}, {.memory = memory}); }

  Values block(std::span<const Type> results, const Fill& body);
  Values branch(Value condition, std::span<const Type> results, const Fill& then, const Fill& otherwise);
  Values loop(Values initial, std::span<const Type> results, const FillLoop& body);
  void when(Value condition, const std::function<void()>& then);
  /// Runs `body` for the i32 values from 0 up to `count`.
  void repeat(Value count, const std::function<void(Value i)>& body);

  void yield(Values values = {}) { emit(Op::Yield, std::move(values)); }
  void break_to(Label construct, Values results = {}) { emit(Op::Break, std::move(results), {}, {.label = construct}); }

  /// Whether the region has its terminator. Whatever is added after that could never run, and is dropped.
  [[nodiscard]] bool is_closed() const;

  /// The region that `fill` builds, closed.
  Region region(Values parameters, const std::function<void()>& fill);
  /// Appends an instruction that was put together by hand.
  void append(Instruction instruction);
  Values new_values(std::span<const Type> types);

 private:
  Values construct(Op op, Label label, Values operands, std::span<const Type> results, std::vector<Region> regions);

  Kernel& kernel_;
  Region* region_;
};

}  // namespace samebits::ir
