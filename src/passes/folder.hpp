// Emits an instruction only if no constant, identity or earlier instruction already gives its value.
#pragma once

#include <unordered_map>

#include "passes/rewriter.hpp"

namespace samebits::passes {

/// An instruction with one result and no effect, as a value in its own right.
struct Expression {
  Op op = {};
  Type type = {};
  std::array<Value, 3> operands = {};
  Attributes attributes = {};
  std::uint64_t memory_state = 0;  ///< Of a load: equal only where the memory cannot have changed in between.
  bool operator==(const Expression&) const = default;
};

class Folder {
 public:
  explicit Folder(Builder& builder) : b(builder) {}

  Value emit(Expression expression);
  /// For an operation whose result has the type of its last operand.
  Value operator()(Op op, std::same_as<Value> auto... operands) {
    return emit({op, b.type(std::array{operands...}.back()), {operands...}});
  }

  /// Takes a condition as known from here on.
  void assume(Value condition, bool truth);
  /// The constant that a condition is known to be, or else the value itself.
  [[nodiscard]] Value known(Value value) const;

  /// Runs `fill`, then forgets what it emitted and assumed, as the end of a region must.
  void scoped(const std::function<void()>& fill);

 private:
  struct Hash {
    std::size_t operator()(const Expression& expression) const;
  };

  std::optional<Value> fold(const Expression& e);
  std::optional<Value> fold_with_constant(const Expression& e, Bits constant);
  std::optional<Value> fold_comparison(const Expression& e);
  std::optional<Value> fold_select(const Expression& e);
  std::optional<Value> fold_not(Value operand);
  std::optional<Value> fold_load(const Expression& e);

  [[nodiscard]] std::optional<Bits> bits(Value value) const { return b.kernel().constant_bits(value); }
  /// The definition of a value, if it is by that operation.
  [[nodiscard]] const Expression* match(Value value, Op op) const;

  Builder& b;
  std::unordered_map<Expression, Value, Hash> available_;
  std::vector<Expression> emitted_;
  std::unordered_map<Value, Expression> definitions_;
  std::unordered_map<Value, bool> truths_;
  Values assumed_;
};

}  // namespace samebits::passes
