// Computes where an invocation is from its gang and its lane, such that what a gang shares is seen to be uniform.
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

class QueryLowering : public Rewriter {
 public:
  QueryLowering(const Kernel& kernel, std::uint32_t lanes, bool pad) : Rewriter(kernel), lanes_(lanes), pad_(pad) {}

 private:
  void rewrite_body() override {
    lane_ = b.query(Op::GangLane);
    first_ = in.invocations() <= lanes_ ? b.i32(0) : b(Op::Mul, b.query(Op::Gang), b.i32(lanes_));
    index_ = b(Op::Add, first_, lane_);
    if (!pad_ || in.invocations() % lanes_ == 0) return Rewriter::rewrite_body();
    b.when(b(Op::ULt, index_, b.i32(in.invocations())), [&] { Rewriter::rewrite_body(); });
  }

  void rewrite(const Instruction& instruction) override {
    switch (instruction.op) {
      case Op::LocalIndex: return bind(instruction.result(), index_);
      case Op::LocalId: return bind(instruction.result(), local_id(instruction.attributes.number));
      case Op::SubgroupId: return bind(instruction.result(), quotient(subgroup_size));
      case Op::SubgroupLane: return bind(instruction.result(), remainder(subgroup_size));
      default: return copy(instruction);
    }
  }

  Value local_id(std::uint32_t axis) {
    const std::uint32_t side = in.number(in.workgroup_size[axis]);
    std::uint32_t step = 1;
    for (std::uint32_t faster = 0; faster < axis; ++faster) step *= in.number(in.workgroup_size[faster]);
    if (side == 1) return b.i32(0);
    if (step * side == in.invocations()) return quotient(step);
    return step == 1 ? remainder(side) : b(Op::URem, quotient(step), b.i32(side));
  }

  Value quotient(std::uint32_t divisor) { return b(Op::UDiv, divisor % lanes_ == 0 ? first_ : index_, b.i32(divisor)); }

  Value remainder(std::uint32_t divisor) {
    if (divisor == lanes_) return lane_;
    if (divisor % lanes_ == 0) return b(Op::Add, b(Op::URem, first_, b.i32(divisor)), lane_);
    return b(Op::URem, lanes_ % divisor == 0 ? lane_ : index_, b.i32(divisor));
  }

  std::uint32_t lanes_;
  bool pad_;
  Value lane_ = {};
  Value first_ = {};  // the local index of the gang's first lane
  Value index_ = {};
};

}  // namespace

Kernel lower_queries(const Kernel& kernel, std::uint32_t gang_lanes, bool pad) {
  return QueryLowering(kernel, gang_lanes, pad).run();
}

}  // namespace samebits::passes
