// Builds each built-in input from the queries of the IR.
#include "frontend/built_ins.hpp"

namespace samebits::frontend {

Value lanes_below(Emitter& b, bool inclusive) {
  return b(Op::Sub, b(Op::Shl, b.i32(inclusive ? 2 : 1), b.query(Op::SubgroupLane)), b.i32(1));
}

Values wide_ballot(Emitter& b, Value lanes) { return {lanes, b.i32(0), b.i32(0), b.i32(0)}; }

Values built_in(Emitter& b, spv::BuiltIn which) {
  const auto axes = [&](Op op) { return Values{b.query(op, 0), b.query(op, 1), b.query(op, 2)}; };
  const Values size(b.kernel().workgroup_size.begin(), b.kernel().workgroup_size.end());
  using enum spv::BuiltIn;
  switch (which) {
    case NumWorkgroups: return axes(Op::GroupCount);
    case WorkgroupSize: return size;
    case WorkgroupId: return axes(Op::GroupId);
    case LocalInvocationId: return axes(Op::LocalId);
    case LocalInvocationIndex: return {b.query(Op::LocalIndex)};
    case GlobalInvocationId: {
      const Values group = axes(Op::GroupId);
      return each([&](Value g, Value n, Value local) { return b(Op::Add, b.times(g, n), local); }, group, size,
                  axes(Op::LocalId));
    }
    case DeviceIndex: return {b.i32(0)};
    case SubgroupSize: return {b.i32(ir::subgroup_size)};
    case SubgroupId: return {b.query(Op::SubgroupId)};
    case SubgroupLocalInvocationId: return {b.query(Op::SubgroupLane)};
    case NumSubgroups: {
      const Value invocations = b.times(b.times(size[0], size[1]), size[2]);
      return {b(Op::UDiv, b(Op::Add, invocations, b.i32(ir::subgroup_size - 1)), b.i32(ir::subgroup_size))};
    }
    case SubgroupEqMask: return wide_ballot(b, b(Op::Shl, b.i32(1), b.query(Op::SubgroupLane)));
    case SubgroupLtMask: return wide_ballot(b, lanes_below(b, false));
    case SubgroupLeMask: return wide_ballot(b, lanes_below(b, true));
    case SubgroupGeMask: return wide_ballot(b, b(Op::Not, lanes_below(b, false)));
    case SubgroupGtMask: return wide_ballot(b, b(Op::Not, lanes_below(b, true)));
    default: b.refuse_feature("SPIR-V built-in variable number " + std::to_string(static_cast<unsigned>(which)));
  }
}

}  // namespace samebits::frontend
