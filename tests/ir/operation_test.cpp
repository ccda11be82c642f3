// The meanings in the operation table, against known answers, native integers and MPFR.
#include "ir/operation.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <mpfr.h>

#include <bit>
#include <functional>
#include <map>

#include "fuzz/random.hpp"
#include "ir/signature.hpp"

namespace samebits::ir {
namespace {

using enum Op;
using enum Type;

struct Answer {
  Op op;
  Typing typing;
  std::vector<Bits> operands;
  Bits result;
};

void expect(std::initializer_list<Answer> answers, Denormals denormals = Denormals::Preserve) {
  for (const auto& [op, typing, operands, result] : answers)
    EXPECT_EQ(evaluate(op, typing, operands, denormals), result)
        << fmt::format("{} {} {:x}", name(op), name(typing.operand), fmt::join(operands, " "));
}

TEST(Operations, IntegersFollowTheManual) {
  constexpr Bits min64 = Bits{1} << 63;
  expect({
      {UDiv, {I32, I32}, {7, 0}, 7},
      {SDiv, {I32, I32}, {0xfffffff9, 0}, 0xfffffff9},
      {URem, {I32, I32}, {7, 0}, 0},
      {SDiv, {I32, I32}, {0x80000000, 0xffffffff}, 0x80000000},
      {SDiv, {I64, I64}, {min64, ~Bits{0}}, min64},
      {SRem, {I64, I64}, {min64, ~Bits{0}}, 0},
      {UMulHigh, {I64, I64}, {~Bits{0}, ~Bits{0}}, ~Bits{1}},
      {SMulHigh, {I64, I64}, {min64, 2}, ~Bits{0}},
      {Shl, {I32, I32}, {1, 33}, 2},
      {AShr, {I64, I64}, {min64, 127}, ~Bits{0}},
      {Clz, {I16, I16}, {0, 0}, 16},
      {BitReverse, {I32, I32}, {0x00000c01}, 0x80300000},
      {Not, {Bool, Bool}, {1}, 0},
      {SExt, {I8, I32}, {0x80}, 0xffffff80},
      {ZExt, {I8, I32}, {0x80}, 0x80},
      {Wrap, {I64, I16}, {0x123456789}, 0x6789},
  });
}

TEST(Operations, EightBitIntegersMatchNativeOnesOnAllInputs) {
  for (unsigned a = 0; a < 256; ++a) {
    for (unsigned b = 0; b < 256; ++b) {
      const int x = std::bit_cast<std::int8_t>(static_cast<std::uint8_t>(a));
      const int y = std::bit_cast<std::int8_t>(static_cast<std::uint8_t>(b));
      // clang-format off
      const std::initializer_list<std::pair<Op, std::int64_t>> natives = {
          {Add, a + b}, {Sub, a - b}, {Mul, a * b}, {UMulHigh, a * b / 256}, {SMulHigh, x * y >> 8},
          {UDiv, b == 0 ? a : a / b}, {SDiv, y == 0 ? x : x / y}, {URem, b == 0 ? 0 : a % b},
          {SRem, y == 0 ? 0 : x % y}, {UMin, a < b ? a : b}, {UMax, a < b ? b : a}, {SMin, x < y ? x : y},
          {SMax, x < y ? y : x}, {And, a & b}, {Or, a | b}, {Xor, a ^ b}, {Not, 255 - a}, {Shl, a << (b & 7)},
          {LShr, a >> (b & 7)}, {AShr, x >> (b & 7)}, {PopCount, std::popcount(a)}, {Clz, std::countl_zero(a) - 24},
          {Eq, a == b}, {Ne, a != b}, {ULt, a < b}, {ULe, a <= b}, {SLt, x < y}, {SLe, x <= y}};
      // clang-format on
      for (const auto& [op, native] : natives) {
        const Type result = operation(op).signature.result == "b" ? Bool : I8;
        ASSERT_EQ(evaluate(op, {I8, result}, std::array<Bits, 2>{a, b}, {}), static_cast<Bits>(native & 255))
            << name(op) << " " << a << " " << b;
      }
    }
  }
}

TEST(Operations, FloatsFollowTheManual) {
  expect({
      {FAdd, {F32, F32}, {0xffc00001, 0}, 0x7fc00000},
      {FSub, {F16, F16}, {0x7c00, 0x7c00}, 0x7e00},
      {FNeg, {F32, F32}, {0x7f800001}, 0xff800001},
      {FAbs, {F32, F32}, {0xffc00001}, 0x7fc00001},
      {Select, {F32, F32}, {1, 0xff800001, 0}, 0xff800001},
      {FMin, {F32, F32}, {0, 0x80000000}, 0x80000000},
      {FMax, {F32, F32}, {0x80000000, 0}, 0},
      {FMin, {F32, F32}, {0x7f800001, 0x3f800000}, 0x3f800000},
      {FEq, {F32, Bool}, {0, 0x80000000}, 1},
      {FNe, {F32, Bool}, {0x7fc00000, 0x7fc00000}, 1},
      {FLe, {F32, Bool}, {0x7fc00000, 0x7fc00000}, 0},
      {FLt, {F32, Bool}, {0, 1}, 1},
      {FToS, {F32, I32}, {0x7fc00000}, 0},
      {FToS, {F32, I32}, {0x4f000000}, 0x7fffffff},
      {FToS, {F32, I8}, {0xff800000}, 0x80},
      {FToS, {F32, I32}, {0xbfc00000}, 0xffffffff},
      {FToU, {F32, I32}, {0xbfc00000}, 0},
      {FToU, {F64, I64}, {0x43f0000000000000}, ~Bits{0}},
      // Just above a tie, which a detour through a double would lose.
      {UToF, {I64, F32}, {0x8000008000000001}, 0x5f000001},
  });
}

TEST(Operations, FlushFollowsTheManual) {
  expect(
      {
          {FMul, {F32, F32}, {0x3f7fffff, 0x00800000}, 0},
          {FMul, {F32, F32}, {0x3f7ffffe, 0x00800001}, 0x00800000},
          {FMul, {F32, F32}, {0x80000001, 0x7f000000}, 0x80000000},
          {FLt, {F32, Bool}, {0, 1}, 0},
          {FConvert, {F32, F64}, {0x80000001}, 0x8000000000000000},
          {FNeg, {F32, F32}, {1}, 0x80000001},
          {FAdd, {F16, F16}, {1, 1}, 2},
          {FAdd, {F64, F64}, {1, 1}, 2},
      },
      Denormals::Flush);
  expect({{FMul, {F32, F32}, {0x3f7fffff, 0x00800000}, 0x00800000}});
}

/// A number of MPFR, converted to and from bits without the code under test.
class Real {
 public:
  explicit Real(mpfr_prec_t precision = 64) { mpfr_init2(value_, precision); }
  Real(Type type, Bits bits, Denormals denormals) : Real() {
    const Bits fraction = bits % smallest_normal(type);
    const auto exponent = static_cast<long>(bits % sign_bit(type) / smallest_normal(type));
    if ((bits & infinity(type)) == infinity(type)) {
      fraction == 0 ? mpfr_set_inf(value_, 1) : mpfr_set_nan(value_);
    } else if (exponent == 0) {
      mpfr_set_ui_2exp(value_, flushes(type, denormals) ? 0 : fraction, least_exponent(type), MPFR_RNDN);
    } else {
      mpfr_set_ui_2exp(value_, smallest_normal(type) + fraction, least_exponent(type) + exponent - 1, MPFR_RNDN);
    }
    mpfr_setsign(value_, value_, bits >= sign_bit(type), MPFR_RNDN);
  }
  ~Real() { mpfr_clear(value_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  mpfr_ptr operator*() { return value_; }

  Bits rounded(Type type, Denormals denormals) {
    if (mpfr_nan_p(value_)) return canonical_nan(type);
    const Bits sign = mpfr_signbit(value_) ? sign_bit(type) : 0;
    if (!mpfr_regular_p(value_)) return sign | (mpfr_inf_p(value_) ? infinity(type) : 0);
    Real unbounded(24);
    mpfr_abs(*unbounded, value_, MPFR_RNDN);
    if (flushes(type, denormals) && mpfr_cmp_ui_2exp(*unbounded, 1, -126) < 0) return sign;
    const long unit = std::max<long>(mpfr_get_exp(value_) - 1 - fraction_width(type), least_exponent(type));
    const auto binades = static_cast<Bits>(unit - least_exponent(type));
    if (binades >= infinity(type) / smallest_normal(type)) return sign | infinity(type);
    mpfr_abs(value_, value_, MPFR_RNDN);
    mpfr_mul_2si(value_, value_, -unit, MPFR_RNDN);
    return sign | std::min(binades * smallest_normal(type) + mpfr_get_ui(value_, MPFR_RNDN), infinity(type));
  }

 private:
  static bool flushes(Type type, Denormals denormals) { return type == F32 && denormals == Denormals::Flush; }
  static long least_exponent(Type type) { return std::map<Type, long>{{F16, -24}, {F32, -149}, {F64, -1074}}[type]; }

  mpfr_t value_;
};

/// Enough for an exact sum of any two products of doubles.
constexpr mpfr_prec_t exact = 4400;

void compute(Op op, mpfr_ptr r, mpfr_ptr a, mpfr_ptr b, mpfr_ptr c) {
  switch (op) {
    case FAdd: mpfr_add(r, a, b, MPFR_RNDN); break;
    case FSub: mpfr_sub(r, a, b, MPFR_RNDN); break;
    case FMul: mpfr_mul(r, a, b, MPFR_RNDN); break;
    case FDiv: mpfr_div(r, a, b, MPFR_RNDN); break;
    case Sqrt: mpfr_sqrt(r, a, MPFR_RNDN); break;
    case Fma: mpfr_fma(r, a, b, c, MPFR_RNDN); break;
    case FMin: mpfr_min(r, a, b, MPFR_RNDN); break;
    case FMax: mpfr_max(r, a, b, MPFR_RNDN); break;
    case Floor: mpfr_floor(r, a); break;
    case Ceil: mpfr_ceil(r, a); break;
    case Trunc: mpfr_trunc(r, a); break;
    case Round: mpfr_roundeven(r, a); break;
    case FConvert: mpfr_set(r, a, MPFR_RNDN); break;
    default: FAIL() << "the test has no oracle for " << name(op);
  }
}

Bits oracle(Op op, Typing typing, const std::array<Bits, 3>& operands, Denormals denormals) {
  Real result(exact);
  if (op == UToF) mpfr_set_ui(*result, operands[0], MPFR_RNDN);
  if (op == SToF) mpfr_set_si(*result, as_signed(typing.operand, operands[0]), MPFR_RNDN);
  if (!is_float(typing.operand)) return result.rounded(typing.result, denormals);

  Real a(typing.operand, operands[0], denormals);
  Real b(typing.operand, operands[1], denormals);
  Real c(typing.operand, operands[2], denormals);
  const Bits ones = all_ones(typing.result);
  const auto most = static_cast<long>(ones / 2);
  switch (op) {
    case FEq: return mpfr_equal_p(*a, *b) != 0;
    case FNe: return mpfr_equal_p(*a, *b) == 0;
    case FLt: return mpfr_less_p(*a, *b) != 0;
    case FLe: return mpfr_lessequal_p(*a, *b) != 0;
    // These saturate at 64 bits, and give 0 for a NaN.
    case FToU: return std::min<Bits>(mpfr_get_ui(*a, MPFR_RNDZ), ones);
    case FToS: return std::clamp(mpfr_get_si(*a, MPFR_RNDZ), -most - 1, most) & ones;
    default: compute(op, *result, *a, *b, *c); return result.rounded(typing.result, denormals);
  }
}

TEST(Operations, ArithmeticMatchesMpfr) {
  fuzz::Random random(1);
  for (const Operation& row : operations()) {
    if (row.kind != Kind::Arithmetic) continue;
    for (const Typing typing : typings(row.signature)) {
      const auto draw = [&] {
        return random.percent(65) ? random.edge(typing.operand) : random.ordinary(typing.operand);
      };
      for (int i = 0; i < 4000; ++i) {
        const std::array operands = {draw(), draw(), draw()};
        const Denormals denormals = i % 2 == 0 ? Denormals::Preserve : Denormals::Flush;
        ASSERT_EQ(evaluate(row.op, typing, operands, denormals), oracle(row.op, typing, operands, denormals))
            << fmt::format("{} from {} to {}, flush {}: {:x}", row.name, name(typing.operand), name(typing.result),
                           i % 2, fmt::join(operands, " "));
      }
    }
  }
}

TEST(Operations, FmaRoundsOnce) {
  // (1 + 2^-12)^2 is a tie between two f32s, and an addend that a double would lose breaks it.
  expect({{Fma, {F32, F32}, {0x3f800800, 0x3f800800, 0x0d800000}, 0x3f801001},
          {Fma, {F32, F32}, {0x3f800800, 0x3f800800, 0x8d800000}, 0x3f801000}});
}

TEST(Operations, ANeutralValueChangesNoOther) {
  fuzz::Random random(2);
  int checked = 0;
  for (const Operation& row : operations()) {
    for (const Type type : all_types) {
      const auto neutral = neutral_value(row.op, type);
      for (int i = 0; neutral && i < 200; ++i, ++checked) {
        const Bits x = random.edge(type);
        const Bits expected = is_float(type) && is_nan(type, x) ? canonical_nan(type) : x;
        ASSERT_EQ(evaluate(row.op, {type, type}, std::array{x, *neutral}, {}), expected) << row.name;
      }
    }
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace samebits::ir
