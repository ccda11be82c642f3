// The reference computes what the manual says: control flow, memory, atomics and subgroups.
#include <gmock/gmock.h>

#include <cfenv>

#include "reference/run_text.hpp"

namespace samebits::reference {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Interpreter, NumbersInvocationsXFastest) {
  const auto answers = [](std::string_view query) {
    const Words all = run_text(fmt::format("%q = {}\n %v = atomic umax @data[%i], %q", query),
                               {.size = "3, 4, 5", .groups = {2, 3, 7}, .data = Words(60)});
    return all[43];
  };
  EXPECT_EQ(answers("local_id 0"), 1);
  EXPECT_EQ(answers("local_id 1"), 2);
  EXPECT_EQ(answers("local_id 2"), 3);
  EXPECT_EQ(answers("subgroup_id"), 1);
  EXPECT_EQ(answers("subgroup_lane"), 11);
  EXPECT_EQ(answers("group_id 1"), 2);
  EXPECT_EQ(answers("group_id 2"), 6);
  EXPECT_EQ(answers("group_count 0"), 2);
  EXPECT_EQ(answers("size @data"), 240);
}

TEST(Interpreter, LoopsEndForEachInvocationAndSwapTheirParametersAtOnce) {
  EXPECT_THAT(run_text(R"(
    %fibonacci:i32 = loop ^l (%n = 0, %a = 0, %b = 1) {
      %done = eq %n, %i
      if %done { break ^l %a }
      %m = add %n, 1
      %c = add %a, %b
      yield %m, %b, %c
    }
    %swapped:i32 = loop ^l (%a = 0, %b = %fibonacci, %again = true) {
      if %again { } else { break ^l %a }
      yield %b, %a, false
    }
    store @data[%i], %swapped)",
                       {.size = "8", .data = Words(8)}),
              ElementsAre(0, 1, 1, 2, 3, 5, 8, 13));
}

TEST(Interpreter, InvocationsMeetAgainAfterBreaksOfAnyDepth) {
  EXPECT_THAT(run_text(R"(
    %inside:i32 = block ^outer {
      %r:i32 = loop ^inner {
        %first = eq %i, 0
        if %first { break ^outer 100 }
        %last = eq %i, 3
        if %last { break ^inner 200 }
        %b = ballot true
        break ^inner %b
      }
      %b = ballot true
      %sum = add %r, %b
      yield %sum
    }
    %all = ballot true
    %sum = add %inside, %all
    store @data[%i], %sum)"),
              ElementsAre(100 + 15, 6 + 14 + 15, 6 + 14 + 15, 200 + 14 + 15));
}

TEST(Interpreter, RoutinesStartFromZeroOnEveryCall) {
  EXPECT_THAT(run_text("%a:i32 = call @f %i\n %b:i32 = call @f %a\n store @data[%i], %b", {.declarations = R"(
    constant @squares i32[3] { 1, 4, 9 }
    routine @f (%x:i32) : i32 {
      clear @own
      %old:i32 = load @own[1]
      store @own[1], 1000
      %square:i32 = load @squares[%x]
      %sum = add %old, %square
      yield %sum
    })"}),
              ElementsAre(4, 0, 0, 1));
}

TEST(Interpreter, MemoryStartsAtZeroInEveryWorkgroup) {
  EXPECT_THAT(run_text(R"(
    %a:i32 = load @tile[%i]
    %b:i32 = load @own
    %c = or %a, %b
    %old = atomic or @data[%i], %c
    store @tile[%i], 1
    store @own, 2)",
                       {.groups = {3, 1, 1}}),
              Each(0));
}

TEST(Interpreter, AccessesOutOfRangeOrUnguardedDoNothing) {
  const Job job{.size = "1", .data = {1, 2, 3}};
  for (const char* load : {"@data[3]", "@data[0x40000000]", "@data[-1 * 4 + 4]", "@data[1] if false", "@own[2]"})
    EXPECT_THAT(run_text(fmt::format("store @own, 5\n %v:i32 = load {}\n store @data, %v", load), job),
                ElementsAre(0, 2, 3));
  EXPECT_THAT(run_text("store @data[1], -1:i64\n store @data[0x40000000], 9\n store @data, 9 if false", job),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(run_text("store @data[11], -1:i8\n store @data[0], 1.0:f16", job), ElementsAre(0x3c00, 2, 0xff000003));
}

TEST(Interpreter, AtomicsGiveTheOldValue) {
  const auto after = [](std::string_view atomic) {
    return run_text(fmt::format("%old = {}\n store @data[1], %old", atomic), {.size = "1", .data = {0xffc00001, 7}});
  };
  EXPECT_THAT(after("atomic smax @data, 5"), ElementsAre(5, 0xffc00001));
  EXPECT_THAT(after("atomic fadd @data, 1.0"), ElementsAre(0x7fc00000, 0xffc00001));
  EXPECT_THAT(after("exchange @data, 0x7f800001:f32"), ElementsAre(0x7f800001, 0xffc00001));
  EXPECT_THAT(after("compare_exchange @data, 0xffc00001, 5"), ElementsAre(5, 0xffc00001));
  EXPECT_THAT(after("compare_exchange @data, 4, 5"), ElementsAre(0xffc00001, 0xffc00001));
  EXPECT_THAT(after("atomic add @data[2], 5"), ElementsAre(0xffc00001, 0));
}

/// Applies an operation to each word as %x, in the invocations that `active` has a bit for.
Words across_lanes(std::string_view operation, std::string_view type, const Words& data, std::uint32_t active = -1) {
  return run_text(fmt::format(R"(%bit = shl 1, %i
                                 %mine = and %bit, {}
                                 %on = ne %mine, 0
                                 if %on {{ %x:{} = load @data[%i]
                                           %y = {}
                                           store @data[%i], %y }})",
                              active, type, operation),
                  {.size = std::to_string(data.size()), .data = data});
}

TEST(Interpreter, InactiveLanesAddNothing) {
  EXPECT_THAT(across_lanes("reduce mul 32 %x", "i32", {2, 3, 5, 7}, 0b1101), ElementsAre(70, 3, 70, 70));
  EXPECT_THAT(across_lanes("reduce add 2 %x", "i32", {2, 3, 5, 7, 11}), ElementsAre(5, 5, 12, 12, 11));
  EXPECT_THAT(across_lanes("scan add %x", "i32", {2, 3, 5, 7}, 0b1101), ElementsAre(2, 3, 7, 14));
  EXPECT_THAT(across_lanes("shuffle %i, %x", "i32", {2, 9, 1, 34}, 0b1101), ElementsAre(2, 9, 0, 0));
  EXPECT_THAT(across_lanes("reduce fadd 32 %x", "f32", {0x80000000}), ElementsAre(0x80000000));
  EXPECT_THAT(across_lanes("reduce fadd 1 %x", "f32", {0xffc00001}), ElementsAre(0xffc00001));
  EXPECT_THAT(across_lanes("reduce fadd 2 %x", "f32", {0xffc00001}), ElementsAre(0x7fc00000));
}

TEST(Interpreter, FloatSumsHaveOneOrder) {
  // 2^24 + 1 rounds to 2^24. So ((2^24 + 1) + (1 + 1)) is 2^24 + 2, and in the scan's third lane (2^24 + (1 + 1)) is
  // too.
  const Words data = {0x4b800000, 0x3f800000, 0x3f800000, 0x3f800000};
  EXPECT_THAT(across_lanes("reduce fadd 32 %x", "f32", data), Each(0x4b800001));
  EXPECT_THAT(across_lanes("scan fadd %x", "f32", data), ElementsAre(0x4b800000, 0x4b800000, 0x4b800001, 0x4b800001));
}

TEST(Interpreter, SubgroupsAre32Wide) {
  Words expected(32, 32);
  expected.resize(40, 8);
  EXPECT_EQ(across_lanes("reduce add 32 %x", "i32", Words(40, 1)), expected);
}

TEST(Interpreter, IgnoresAndKeepsTheRoundingModeOfTheHost) {
  std::fesetround(FE_UPWARD);
  const Words sum = across_lanes("fadd %x, 1.0", "f32", {0x4b800000});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(sum, ElementsAre(0x4b800000));
}

TEST(Interpreter, ReportsProgressAndCanBeCancelledInsideALoop) {
  std::vector<double> shares;
  run_text("", {.groups = {2, 2, 1}, .options = {.progress = [&](double done) { shares.push_back(done); }}});
  EXPECT_THAT(shares, ElementsAre(0, 0.25, 0.5, 0.75));

  int calls = 0;
  const auto cancel = [&](double) {
    if (++calls == 2) throw std::range_error("cancelled");
  };
  EXPECT_THROW(run_text("loop { }", {.options = {.progress = cancel}}), std::range_error);
}

}  // namespace
}  // namespace samebits::reference
