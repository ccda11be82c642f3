// The reference's elementary functions, against IEEE 754's special cases and the host's long double.
#include "reference/elementary.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "fuzz/random.hpp"

namespace samebits::reference {
namespace {

using ir::Bits;
using ir::Denormals;
using enum ir::Op;
using enum ir::Type;

Bits f32(ir::Op op, std::initializer_list<Bits> operands, Denormals denormals = Denormals::Preserve) {
  return elementary(op, F32, operands, denormals);
}

TEST(Elementary, SpecialCasesFollowIeee754) {
  EXPECT_EQ(f32(Rsqrt, {0x80000000}), 0xff800000);
  EXPECT_EQ(f32(Rsqrt, {0xbf800000}), 0x7fc00000);
  EXPECT_EQ(f32(Sin, {0xff800001}), 0x7fc00000);
  EXPECT_EQ(f32(Pow, {0xc0000000, 0x40000000}), 0x40800000);
  EXPECT_EQ(f32(Pow, {0x7fc00000, 0}), 0x3f800000);
  EXPECT_EQ(f32(Atan2, {0x80000000, 0x80000000}), 0xc0490fdb);
  EXPECT_EQ(f32(Tanh, {0x7f7fffff}), 0x3f800000);
  EXPECT_EQ(f32(Sinh, {0xff7fffff}), 0xff800000);
  EXPECT_EQ(f32(Exp, {0xff7fffff}), 0);
}

TEST(Elementary, RoundsOnceToSubnormals) {
  EXPECT_EQ(f32(Exp2, {0xc3150000}), 1) << "2^-149";
  EXPECT_EQ(f32(Exp2, {0xc3160000}), 0) << "2^-150 is a tie, and goes to even";
  EXPECT_EQ(f32(Exp2, {0xc315ffff}), 1) << "just above that tie";
  EXPECT_EQ(f32(Pow, {0x3f800800, 0x40000000}), 0x3f801000) << "(1 + 2^-12)^2 is a tie too";
}

TEST(Elementary, FlushesOperandsAndResults) {
  EXPECT_EQ(f32(Log, {1}, Denormals::Flush), 0xff800000);
  EXPECT_EQ(f32(Exp2, {0xc2fe0000}, Denormals::Flush), 0) << "2^-127";
  EXPECT_EQ(f32(Sin, {0x00800000}, Denormals::Flush), 0x00800000) << "it is below 2^-126 only before rounding";
  EXPECT_EQ(elementary(Sin, F16, std::array<Bits, 1>{1}, Denormals::Flush), 1);
}

long double host(ir::Op op, long double a, long double b) {
  switch (op) {
    case Rsqrt: return 1 / std::sqrt(a);
    case Sin: return std::sin(a);
    case Cos: return std::cos(a);
    case Tan: return std::tan(a);
    case Asin: return std::asin(a);
    case Acos: return std::acos(a);
    case Atan: return std::atan(a);
    case Atan2: return std::atan2(a, b);
    case Sinh: return std::sinh(a);
    case Cosh: return std::cosh(a);
    case Tanh: return std::tanh(a);
    case Asinh: return std::asinh(a);
    case Acosh: return std::acosh(a);
    case Atanh: return std::atanh(a);
    case Exp: return std::exp(a);
    case Exp2: return std::exp2(a);
    case Log: return std::log(a);
    case Log2: return std::log2(a);
    case Pow: return std::pow(a, b);
    default: throw std::logic_error("the test has no oracle for " + std::string(name(op)));
  }
}

TEST(Elementary, AgreesWithTheHostWhereverItsErrorCannotMatter) {
  fuzz::Random random(5);
  for (const ir::Operation& row : ir::operations()) {
    if (row.kind != ir::Kind::Elementary || row.signature.lowered_only) continue;
    int decided = 0;
    for (int i = 0; i < 4000; ++i) {
      const ir::Type type = i % 2 == 0 ? F32 : F16;
      const auto draw = [&] { return random.percent(50) ? random.edge(type) : random.ordinary(type); };
      const std::array bits = {draw(), draw()};
      const auto value = static_cast<double>(host(row.op, to_double(type, bits[0]), to_double(type, bits[1])));
      const Bits expected = from_double(type, value * (1 - 0x1p-50));
      if (expected != from_double(type, value * (1 + 0x1p-50))) continue;
      ++decided;
      ASSERT_EQ(elementary(row.op, type, std::span(bits).first(row.signature.operands.size()), {}), expected)
          << row.name << " " << name(type) << std::hex << " " << bits[0] << " " << bits[1];
    }
    EXPECT_GT(decided, 3800) << row.name;
  }
}

}  // namespace
}  // namespace samebits::reference
