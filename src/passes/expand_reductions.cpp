// Subgroup reductions and scans, in the one order that fixes their rounding.
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

class ReductionExpansion : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Reduce && instruction.op != Op::Scan) return copy(instruction);
    const Op combine = instruction.attributes.combine;
    const Value lane = b.query(Op::GangLane);
    Value x = mapped(instruction.operands[0]);
    if (instruction.op == Op::Reduce) {
      for (std::uint32_t distance = 1; distance < instruction.attributes.number; distance *= 2)
        x = b(combine, x, b(Op::Shuffle, x, b(Op::Xor, lane, b.i32(distance))));
    } else {
      for (std::uint32_t distance = 1; distance < subgroup_size; distance *= 2) {
        const Value below = b(Op::And, b(Op::Sub, lane, b.i32(distance)), b.i32(subgroup_size - 1));
        const Value combined = b(combine, b(Op::Shuffle, x, below), x);
        x = b(Op::Select, b(Op::ULt, lane, b.i32(distance)), x, combined);
      }
    }
    bind(instruction.result(), x);
  }
};

}  // namespace

Kernel expand_reductions(const Kernel& kernel) { return ReductionExpansion(kernel).run(); }

}  // namespace samebits::passes
