// What the subgroup operations compute.
#include "reference/subgroup.hpp"

#include <stdexcept>

namespace samebits::reference {

using ir::Bits;
using ir::Op;
using ir::subgroup_size;

void run_in_subgroup(const ir::Kernel& kernel, const ir::Instruction& instruction, std::span<const Invocation> active,
                     Registers& registers) {
  using Lanes = std::array<Bits, subgroup_size>;
  const auto operand = [&](std::size_t i, Bits inactive) {
    Lanes lanes;
    lanes.fill(inactive);
    for (const Invocation each : active) lanes[each % subgroup_size] = registers[instruction.operands[i]][each];
    return lanes;
  };
  const auto each_lane = [](auto&& value_of) {
    Lanes lanes;
    for (std::uint32_t lane = 0; lane < subgroup_size; ++lane) lanes[lane] = value_of(lane);
    return lanes;
  };
  const ir::Type type = kernel.type(instruction.result());
  const auto combine = [&](Bits a, Bits b) {
    return ir::evaluate(instruction.attributes.combine, {type, type}, std::array{a, b}, kernel.denormals);
  };

  const bool combines = operation(instruction.op).has('c');
  Lanes x = operand(0, combines ? ir::neutral_value(instruction.attributes.combine, type).value() : 0);
  switch (instruction.op) {
    case Op::Ballot: {
      Bits ballot = 0;
      for (std::uint32_t lane = 0; lane < subgroup_size; ++lane) ballot |= x[lane] << lane;
      x.fill(ballot);
      break;
    }
    case Op::Shuffle: {
      const Lanes source = operand(1, 0);
      x = each_lane([&](std::uint32_t lane) { return source[lane] < subgroup_size ? x[source[lane]] : 0; });
      break;
    }
    case Op::Reduce:
      for (std::uint32_t d = 1; d < instruction.attributes.number; d *= 2)
        x = each_lane([&](std::uint32_t lane) { return combine(x[lane], x[lane ^ d]); });
      break;
    case Op::Scan:
      for (std::uint32_t d = 1; d < subgroup_size; d *= 2)
        x = each_lane([&](std::uint32_t lane) { return lane >= d ? combine(x[lane - d], x[lane]) : x[lane]; });
      break;
    default: throw std::logic_error("the reference cannot run " + std::string(name(instruction.op)));
  }
  for (const Invocation each : active) registers[instruction.result()][each] = x[each % subgroup_size];
}

}  // namespace samebits::reference
