// Every subgroup operation, built from ballot, shuffle, reduce and scan.
#include <bit>

#include "frontend/built_ins.hpp"
#include "frontend/formulas.hpp"
#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;
using spv::GroupOperation;

std::optional<Op> combiner(spv::Op op) {
  switch (op) {
    case OpGroupNonUniformIAdd: return Op::Add;
    case OpGroupNonUniformIMul: return Op::Mul;
    case OpGroupNonUniformFAdd: return Op::FAdd;
    case OpGroupNonUniformFMul: return Op::FMul;
    case OpGroupNonUniformSMin: return Op::SMin;
    case OpGroupNonUniformUMin: return Op::UMin;
    case OpGroupNonUniformFMin: return Op::FMin;
    case OpGroupNonUniformSMax: return Op::SMax;
    case OpGroupNonUniformUMax: return Op::UMax;
    case OpGroupNonUniformFMax: return Op::FMax;
    case OpGroupNonUniformBitwiseAnd:
    case OpGroupNonUniformLogicalAnd: return Op::And;
    case OpGroupNonUniformBitwiseOr:
    case OpGroupNonUniformLogicalOr: return Op::Or;
    case OpGroupNonUniformBitwiseXor:
    case OpGroupNonUniformLogicalXor: return Op::Xor;
    default: return std::nullopt;
  }
}

/// What SPIR-V gives the first lane of an exclusive scan. For three operations it is not the IR's neutral value.
Value identity(Emitter& b, Op combine, Type type) {
  if (combine == Op::FAdd) return b.zero(type);
  if (combine == Op::FMin) return b.constant(type, ir::infinity(type));
  if (combine == Op::FMax) return b.constant(type, ir::infinity(type) | ir::sign_bit(type));
  return b.constant(type, ir::neutral_value(combine, type).value_or(0));
}

class Subgroup {
 public:
  Subgroup(Importer& in, const Instruction& instruction) : in_(in), b(in.b), instruction_(instruction) {}

  std::optional<Values> import() {
    if (const auto combine = combiner(instruction_.op)) return arithmetic(*combine);
    switch (instruction_.op) {
      case OpGroupNonUniformElect: return Values{b(Op::Eq, earlier_lanes(), b.i32(0))};
      case OpGroupNonUniformAll: return Values{all(scalar(1))};
      case OpGroupNonUniformAny: return Values{any(scalar(1))};
      case OpGroupNonUniformAllEqual: return Values{all_equal(values(1))};
      case OpGroupNonUniformBallot: return wide_ballot(b, b(Op::Ballot, scalar(1)));
      case OpGroupNonUniformBroadcastFirst: return from_first(values(1));
      case OpGroupNonUniformBroadcast:
      case OpGroupNonUniformShuffle: return from_lane(values(1), lane_operand(2));
      case OpGroupNonUniformShuffleXor: return relative(Op::Xor, lane_operand(2));
      case OpGroupNonUniformShuffleUp: return relative(Op::Sub, lane_operand(2));
      case OpGroupNonUniformShuffleDown: return relative(Op::Add, lane_operand(2));
      case OpGroupNonUniformQuadSwap: return relative(Op::Xor, b.i32(in_.number(instruction_[2]) + 1));
      case OpGroupNonUniformQuadBroadcast: return quad_broadcast();
      case OpGroupNonUniformRotateKHR: return rotate();
      case OpGroupNonUniformInverseBallot: return Values{bit(scalar(1), lane())};
      case OpGroupNonUniformBallotBitExtract: return Values{bit(scalar(1), lane_operand(2))};
      case OpGroupNonUniformBallotBitCount: return as_result(bit_count());
      case OpGroupNonUniformBallotFindLSB: return as_result(lowest_bit(b, scalar(1)));
      case OpGroupNonUniformBallotFindMSB: return as_result(highest_bit(b, scalar(1)));

      // The older forms have no scope operand.
      case OpSubgroupAllKHR: return Values{all(scalar(0))};
      case OpSubgroupAnyKHR: return Values{any(scalar(0))};
      case OpSubgroupAllEqualKHR: return Values{all_equal(values(0))};
      case OpSubgroupBallotKHR: return wide_ballot(b, b(Op::Ballot, scalar(0)));
      case OpSubgroupFirstInvocationKHR: return from_first(values(0));
      case OpSubgroupReadInvocationKHR: return from_lane(values(0), lane_operand(1));
      default: break;
    }
    if (instruction_.op != op_quad_all && instruction_.op != op_quad_any) return std::nullopt;
    return Values{reduce(instruction_.op == op_quad_all ? Op::And : Op::Or, scalar(0), 4)};
  }

 private:
  const Values& values(std::size_t i) { return in_.values(instruction_[i]); }
  Value scalar(std::size_t i) { return in_.scalar(instruction_[i]); }
  Values as_result(Value number) { return {b.resize(number, in_.type(instruction_.type).scalar, true)}; }

  /// A lane or a distance as an i32. Whatever is past the subgroup becomes 32, so that no sum wraps back into it.
  Value lane_operand(std::size_t i) {
    const Value given = scalar(i);
    if (const auto known = b.bits(given)) return b.i32(std::min<ir::Bits>(*known, ir::subgroup_size));
    return b.resize(b(Op::UMin, given, b.integer_like(given, ir::subgroup_size)), Type::I32);
  }

  Value lane() { return b.query(Op::SubgroupLane); }
  Value active() { return b(Op::Ballot, b.boolean(true)); }
  Value any(Value condition) { return b(Op::Ne, b(Op::Ballot, condition), b.i32(0)); }
  Value all(Value condition) { return b(Op::Eq, b(Op::Ballot, b(Op::Not, condition)), b.i32(0)); }

  Value bit(Value ballot, Value lane) {
    const Value is_set = b(Op::Ne, b(Op::And, b(Op::LShr, ballot, lane), b.i32(1)), b.i32(0));
    return b.both(is_set, b.below(lane, b.i32(ir::subgroup_size)));
  }

  Value bit_count() {
    const auto operation = instruction_.as<GroupOperation>(1);
    if (operation == GroupOperation::Reduce) return b(Op::PopCount, scalar(2));
    return b(Op::PopCount, b(Op::And, scalar(2), lanes_below(b, operation == GroupOperation::InclusiveScan)));
  }

  Values from_lane(const Values& source, Value lane) {
    return each([&](Value x) { return b(Op::Shuffle, x, lane); }, source);
  }
  Values from_first(const Values& source) { return from_lane(source, lowest_bit(b, active())); }
  Values relative(Op op, Value distance) { return from_lane(values(1), b(op, lane(), distance)); }

  Values quad_broadcast() {
    const Value index = lane_operand(2);
    const Value source = b(Op::Or, b(Op::And, lane(), b.i32(~3U)), index);
    return from_lane(values(1), b(Op::Select, b.below(index, b.i32(4)), source, b.i32(ir::subgroup_size)));
  }

  Values rotate() {
    const Value cluster = instruction_[3] == 0 ? b.i32(ir::subgroup_size) : lane_operand(3);
    const Value own = lane();
    const Value moved = b(Op::Xor, own, b(Op::Add, own, b.resize(scalar(2), Type::I32)));
    return from_lane(values(1), b(Op::Xor, own, b(Op::And, moved, b(Op::Sub, cluster, b.i32(1)))));
  }

  Value all_equal(const Values& own) {
    const Values first = from_first(own);
    Value equal = b.boolean(true);
    for (std::size_t i = 0; i < own.size(); ++i)
      equal = b.both(equal, b(ir::is_float(b.type(own[i])) ? Op::FEq : Op::Eq, own[i], first[i]));
    return all(equal);
  }

  Value reduce(Op combine, Value x, std::uint32_t cluster) {
    return b.apply(Op::Reduce, {x}, {.number = cluster, .combine = combine});
  }

  /// A specialized cluster size chooses between the reductions, in branches that specializing removes.
  Value reduce_clusters(Op combine, Value x, Value cluster, std::uint32_t at_least = 1) {
    if (const auto known = b.bits(cluster)) return reduce(combine, x, std::bit_ceil(*known));
    if (at_least == ir::subgroup_size) return reduce(combine, x, at_least);
    const Type type = b.type(x);
    return b.branch(
        b(Op::ULe, cluster, b.i32(at_least)), {&type, 1}, [&](ir::Label) { b.yield({reduce(combine, x, at_least)}); },
        [&](ir::Label) { b.yield({reduce_clusters(combine, x, cluster, 2 * at_least)}); })[0];
  }

  Values arithmetic(Op combine) {
    const auto operation = instruction_.as<GroupOperation>(1);
    if (operation == GroupOperation::Reduce || operation == GroupOperation::ClusteredReduce) {
      const Value cluster = operation == GroupOperation::Reduce ? b.i32(ir::subgroup_size) : lane_operand(3);
      return each([&](Value x) { return reduce_clusters(combine, x, cluster); }, values(2));
    }
    Values inclusive = each([&](Value x) { return b.apply(Op::Scan, {x}, {.combine = combine}); }, values(2));
    if (operation == GroupOperation::InclusiveScan) return inclusive;

    const Value earlier = earlier_lanes();
    const Value is_first = b(Op::Eq, earlier, b.i32(0));
    return each([&](Value x) { return b(Op::Select, is_first, identity(b, combine, b.type(x)), x); },
                from_lane(inclusive, highest_bit(b, earlier)));
  }

  /// The active lanes below this one.
  Value earlier_lanes() {
    const Value lanes = active();
    return b(Op::And, lanes, lanes_below(b, false));
  }

  Importer& in_;
  Emitter& b;
  const Instruction& instruction_;
};

}  // namespace

std::optional<Values> import_subgroup(Importer& in, const Instruction& instruction) {
  return Subgroup(in, instruction).import();
}

}  // namespace samebits::frontend
