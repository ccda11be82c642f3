// The frame of nearly every pass: read one kernel, build the next, and copy whatever the pass does not change.
#pragma once

#include <unordered_map>

#include "ir/builder.hpp"

namespace samebits::passes {

using namespace ir;  // NOLINT(google-build-using-namespace): the passes are written in the IR's vocabulary.

/// Copies instructions of `in` through a builder, and remembers what each value and label has become.
class Copier {
 public:
  Copier(const Kernel& source, Builder& builder) : in(source), b(builder), values_(source.value_count()) {}
  virtual ~Copier() = default;
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  /// Rewrites all of a region but its terminator, and returns that terminator's new operands, or zeros if it can no
  /// longer be reached.
  Values inline_region(const Region& region, const Values& arguments = {});
  /// Rewrites a region as a new one, with new parameters.
  Region copy_region(const Region& region);

 protected:
  /// Emits what takes the place of an instruction, and binds its results.
  virtual void rewrite(const Instruction& instruction) { copy(instruction); }

  /// Sets the builder's location, and rewrites.
  void visit(const Instruction& instruction);
  void visit(std::span<const Instruction> instructions);

  /// The instruction as it is, but for its inner regions, which are rewritten.
  void copy(const Instruction& instruction) { copy(instruction, mapped(instruction.operands)); }
  void copy(const Instruction& instruction, Values operands);

  /// Whether a value is a constant, or has been bound.
  [[nodiscard]] bool is_known(Value old) const { return in.is_constant(old) || values_[index(old)].has_value(); }
  [[nodiscard]] Value mapped(Value old) const;
  [[nodiscard]] Values mapped(std::span<const Value> old) const;
  [[nodiscard]] Label mapped(Label old) const { return labels_.at(old); }
  [[nodiscard]] Address address(const Instruction& access) const;
  [[nodiscard]] std::vector<Type> result_types(const Instruction& instruction) const;

  void bind(Value old, Value replacement) { values_[index(old)] = replacement; }
  void bind(std::span<const Value> old, std::span<const Value> replacements);
  void bind(Label old, Label replacement) { labels_[old] = replacement; }

  const Kernel& in;
  Builder& b;

 private:
  std::vector<std::optional<Value>> values_;
  std::unordered_map<Label, Label> labels_;
};

/// What a Rewriter owns. It is a base of its own so that it is built before the Copier that refers to it.
struct Output {
  Kernel out;
  Builder builder{out, out.preamble};
};

/// Copies a whole kernel. Memories and routines keep their ids.
class Rewriter : protected Output, public Copier {
 public:
  explicit Rewriter(const Kernel& source) : Copier(source, builder) {}

  Kernel run();

 protected:
  virtual Region rewrite_routine(const Region& body) { return copy_region(body); }
  virtual void rewrite_body() { visit(in.body.instructions); }
};

}  // namespace samebits::passes
