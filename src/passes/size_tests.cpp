// A test is a multiplication and a comparison of integers.
#include "passes/size_tests.hpp"

#include <cmath>

namespace samebits::passes {
namespace {

using namespace ir;
using enum Op;

/// So many tests with one threshold are cheaper as one test of a maximum, of which a GPU may take two at a time.
constexpr int least_merged = 3;

/// Bits times this lose their sign, and grow as the number shrinks. Only a zero stays zero.
constexpr std::uint32_t minus_two = -2U;

Value smallness(Builder& b, Value x) { return b(Mul, b.convert(Bitcast, Type::I32, x), b.i32(minus_two)); }

Value is_below(Builder& b, Value smallness, int exponent) {
  const auto limit = static_cast<std::uint32_t>(from_double(Type::F32, std::ldexp(1, exponent)));
  return b(ULt, b.i32(limit * minus_two), smallness);
}

}  // namespace

Value is_tiny(Builder& b, Value x, int exponent) { return is_below(b, smallness(b, x), exponent); }

SizeTests::SizeTests(Builder& builder, const std::map<Value, int>& planned)
    : b_(builder), flag_(b_.variable("has_failed", Type::Bool)) {
  b_.store(flag_, b_.boolean(false));
  std::map<int, int> counts;
  for (const auto& [_, threshold] : planned)
    if (++counts[threshold] == least_merged) b_.store(worst_[threshold] = b_.variable("worst", Type::I32), b_.i32(0));
}

void SizeTests::fail_if_tiny(Value x, int threshold) {
  const auto worst = worst_.find(threshold);
  if (worst == worst_.end()) return fail_if(is_tiny(b_, x, threshold));
  const Value so_far = b_.load(Type::I32, worst->second);
  b_.store(worst->second, b_(UMax, so_far, smallness(b_, x)));
}

void SizeTests::fail_if(Value condition) { b_.store(flag_, b_(Or, b_.load(Type::Bool, flag_), condition)); }

Value SizeTests::have_failed() {
  Value any = b_.load(Type::Bool, flag_);
  for (const auto& [threshold, worst] : worst_) any = b_(Or, any, is_below(b_, b_.load(Type::I32, worst), threshold));
  return any;
}

}  // namespace samebits::passes
