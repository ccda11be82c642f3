// A number is rounded once, or refused.
#include "fixtures/devices.hpp"

namespace samebits {
namespace {

using enum ScalarType;
using fixtures::IsRefused;

std::uint64_t bits(const char* text, ScalarType type) { return Number::from_text(text).bits(type); }

TEST(Number, ReadsFloatsAsGlslAndCWriteThem) {
  for (const char* text : {"1.5", "+1.5", " 1.5\r", "1.5f", "1.5F", "15E-1", ".15e+1", "0x1.8p0"})
    EXPECT_EQ(bits(text, F32), 0x3fc00000) << text;
  EXPECT_EQ(bits("0.1", F16), 0x2e66);
  EXPECT_EQ(bits("0.1", F64), 0x3fb999999999999a);
  EXPECT_EQ(bits("-0", F32), 0x80000000);
  EXPECT_EQ(bits("1e-45", F32), 1);
  EXPECT_EQ(bits("-inf", F32), 0xff800000);
  EXPECT_EQ(bits("Infinity", F16), 0x7c00);
  EXPECT_EQ(bits("NaN", F32), 0x7fc00000);
}

TEST(Number, RoundsOnce) {
  // Each is just above a tie, by less than a double can hold.
  EXPECT_EQ(bits("1.00000005960464477539062500000001", F32), 0x3f800001);
  EXPECT_EQ(bits("1.00048828125000000000001", F16), 0x3c01);
  EXPECT_EQ(Number((1LL << 60) + (1LL << 36) + 1).bits(F32), 0x5d800001);
  EXPECT_EQ(Number(1 + 0x1p-24).bits(F32), 0x3f800000);
}

TEST(Number, ReadsIntegersUpToTheirLimits) {
  for (const char* text : {"255", "255u", "0xff", "0XFF", "0255", "255.0", "2.55e2"})
    EXPECT_EQ(bits(text, U8), 255) << text;
  EXPECT_EQ(bits("-128", I8), 0x80);
  EXPECT_EQ(bits("18446744073709551615", U64), ~0ULL);
  EXPECT_EQ(bits("-9223372036854775808", I64), 1ULL << 63);
  EXPECT_EQ(bits("True", Bool), 1);
  EXPECT_EQ(bits("false", U32), 0);
  EXPECT_EQ(Number(-1).bits(I32), 0xffffffff);
  EXPECT_EQ(Number(true).bits(Bool), 1);
}

TEST(Number, RefusesWhatTheTypeCannotHold) {
  EXPECT_THAT([] { bits("256", U8); }, IsRefused("256", "from 0 to 255"));
  EXPECT_THAT([] { bits("128", I8); }, IsRefused("from -128 to 127"));
  EXPECT_THAT([] { bits("2", Bool); }, IsRefused("from 0 to 1"));
  for (const char* text : {"-1", "1.5", "nan", "inf", "18446744073709551616"})
    EXPECT_THAT([&] { bits(text, U64); }, IsRefused("does not fit"));
  EXPECT_THAT([] { bits("65520", F16); }, IsRefused("too large"));
  EXPECT_THAT([] { return Number(1e39).bits(F32); }, IsRefused("too large"));
  for (const char* text : {"", "-", ".", "1e", "1,5", "1.2.3", "one", "0x", "0x3f800000", "1 2"})
    EXPECT_THAT([&] { bits(text, F32); }, IsRefused("is not a number")) << text;
}

TEST(Number, ShowsBitsAsText) {
  EXPECT_EQ(Number::from_bits(F32, 0x3dcccccd).text(), "0.1");
  EXPECT_EQ(Number::from_bits(F16, 0xbe00).text(), "-1.5");
  EXPECT_EQ(Number::from_bits(I16, 0xffff).text(), "-1");
  EXPECT_EQ(Number::from_bits(U16, 0xffff).text(), "65535");
}

}  // namespace
}  // namespace samebits
