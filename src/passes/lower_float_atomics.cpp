// Hardware's float atomics flush subnormals and keep NaN payloads, so ours are compare-and-exchange loops on integers.
#include <set>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

class AtomicLowering : public Rewriter {
 public:
  explicit AtomicLowering(const Kernel& kernel) : Rewriter(kernel) {
    for_each_instruction(in.body, [&](const Instruction& access) {
      if (is_float_atomic(access) && !is_binding(in[access.attributes.memory].space))
        retyped_.insert(access.attributes.memory);
    });
  }

 private:
  [[nodiscard]] bool is_float_atomic(const Instruction& access) const {
    return (access.op == Op::Atomic || access.op == Op::Exchange) && is_float(in.accessed_type(access));
  }

  void rewrite_body() override {
    for (const MemoryId array : retyped_)
      out.memories[index(array)].element = integer_type(bit_width(in[array].element));
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& access) override {
    if (!is_float_atomic(access) && !(is_access(access.op) && retyped_.contains(access.attributes.memory)))
      return copy(access);
    const Type real = in.accessed_type(access);
    const Type word = integer_type(bit_width(real));
    const Address place = address(access);
    const auto bits = [&](Value value) { return b.convert(Op::Bitcast, word, value); };
    const auto give = [&](Value old) { bind(access.result(), b.convert(Op::Bitcast, real, old)); };

    if (access.op == Op::Load) return give(b.load(word, place));
    const Value operand = mapped(access.operands[2]);
    if (access.op == Op::Store) return b.store(place, bits(operand));
    if (access.op == Op::Exchange) return give(b.atomic(Op::Exchange, place, {bits(operand)}));
    give(b.loop({b.load(word, place)}, {&word, 1}, [&](Label loop, const Values& expected) {
      const Value updated = b(access.attributes.combine, b.convert(Op::Bitcast, real, expected[0]), operand);
      const Value found = b.atomic(Op::CompareExchange, place, {expected[0], bits(updated)});
      b.when(b(Op::Eq, found, expected[0]), [&] { b.break_to(loop, {found}); });
      b.yield({found});
    })[0]);
  }

  std::set<MemoryId> retyped_;  // arrays, which have one type
};

}  // namespace

Kernel lower_float_atomics(const Kernel& kernel) { return AtomicLowering(kernel).run(); }

}  // namespace samebits::passes
