// 64-bit integer arithmetic on pairs of words.
#pragma once

#include "ir/builder.hpp"

namespace samebits::passes {

struct Pair {
  ir::Value low = {};
  ir::Value high = {};
};

/// The halves of an i64, and back.
Pair split(ir::Builder& b, ir::Value whole);
ir::Value join(ir::Builder& b, Pair x);

/// Emits straight lines, but for division, which is a call. The result has no zero divisor and no shift past 31.
class PairArithmetic {
 public:
  /// Appends the routine that divides to the builder's kernel.
  explicit PairArithmetic(ir::Builder& builder);

  /// An operation from one or two i64 to an i64. As after `guard_edge_cases`, a divisor must not be zero.
  Pair compute(ir::Op op, Pair x, Pair y);
  ir::Value compare(ir::Op op, Pair x, Pair y);
  /// The whole product of two words.
  Pair product(ir::Value x, ir::Value y, bool is_signed = false);
  Pair widen(ir::Value x, bool is_signed = false);

 private:
  Pair select(ir::Value condition, Pair x, Pair y);
  Pair add(Pair x, Pair y);
  Pair subtract(Pair x, Pair y);
  Pair negate_if(ir::Value condition, Pair x);
  Pair multiply(Pair x, Pair y);
  Pair multiply_high(Pair x, Pair y, bool is_signed);
  Pair shift(ir::Op op, Pair x, ir::Value count);
  Pair divide(ir::Op op, Pair x, Pair y);
  Pair quotient(Pair x, Pair y);
  ir::Value short_quotient(Pair x, ir::Value y);
  ir::Value is_negative(Pair x);
  ir::Value one_if(ir::Value condition);

  ir::Builder& b;
  ir::RoutineId division_;
};

}  // namespace samebits::passes
