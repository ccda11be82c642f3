// The text form round-trips, takes files as people save them, and refuses the rest by line.
#include "ir/text.hpp"

#include <fmt/format.h>

#include <regex>

#include "fuzz/random.hpp"
#include "ir/builder.hpp"
#include "ir/refusal.hpp"

namespace samebits::ir {
namespace {

/// Every part of the grammar, as the printer writes it.
const std::string everything = R"(samebits_ir 1
kernel "a \"quoted\" name; π\x0a\\"
files "main.comp", "dir with spaces/lib.glsl"
denormals flush
specialization 3 "N" %0:i32 signed = -4
specialization 4 "" %1:f16 = 0.5
preamble {
  %2:i32 = mul %0, %0
}
workgroup_size %2, 2, 1

storage @data binding 0 writable bytes 16 {
  aliases "Data", "Words"
  member "count" i32 signed at 0
  member "items.position" f32[0 * 16][3 * 4] at 16
}
image @my_picture "my picture" set 1 binding 2 {
  formats rgba8, r32f
}
push @data.2 "data" bytes 4
constant @table f64[9] {
  0.1, -0.0, inf, -inf, nan, 0xfff0000000000001, 5e-324, 1e+100
  3.0
}
workgroup @tile bool[%2]
private @.5 "" i8

routine @twice (%3:f32, %4:bool) : f32, bool {
  %5:f32 = fadd %3, %3                                                  !1:7
  yield %5, %4
}

body {
  %6:i32 = local_id 1                                                   !12
  %7:f32, %8:bool = call @twice 0x7f800001:f32, true
  %9:i64 = loop ^0 (%10:i64 = -1:i64, %11:i32 = 0x80000000) {           !13
    if %8 {
      break ^0 %10
    } else {
      store @data[%11 * 16 + 4], %7 if %8                               !0
    }
    block {                                                             !14
      %12:i32 = atomic umax @data[%6], 1
      %13:i8 = load @.5
      %14:f16 = reduce fmin 8 %1
    }
    yield %10, %6
  }
  %15:i32 = image_shape @my_picture 3
  barrier
}
)";

auto refused(const auto&... parts) { return fails_with(ErrorKind::BadInput, parts...); }

TEST(Text, RoundTripsEverything) { EXPECT_EQ(print(parse(everything, "k.ir")), everything); }

TEST(Text, MeansWhatItSays) {
  const Kernel kernel = parse(everything, "k.ir");
  EXPECT_EQ(kernel.name, "a \"quoted\" name; π\n\\");
  EXPECT_EQ(kernel.specializations[0].default_bits, 0xfffffffc);
  EXPECT_EQ(kernel.specializations[1].default_bits, 0x3800);
  EXPECT_EQ(kernel.memories[0].binding.members[1], (Member{"items.position", Type::F32, false, 16, {{0, 16}, {3, 4}}}));
  EXPECT_EQ(kernel.memories[2].name, "data");
  EXPECT_EQ(kernel.memories[3].data[0], 0x3fb999999999999a);
  EXPECT_EQ(kernel.source(kernel.routines[0].body.instructions[1].location).text(), "dir with spaces/lib.glsl:7");
  EXPECT_EQ(kernel.source(kernel.body.instructions[3].location).text(), "main.comp:14");
  const Instruction& store = kernel.body.instructions[2].regions[0].instructions[0].regions[1].instructions[0];
  EXPECT_EQ(store.attributes, (Attributes{.stride = 16, .offset = 4}));
  EXPECT_EQ(store.operands[1], kernel.body.instructions[1].results[1]);
}

TEST(Text, TakesFilesAsPeopleSaveThem) {
  const std::string saved =
      "\xef\xbb\xbf\r\n; a comment\r\n" + std::regex_replace(everything, std::regex("\n"), "\t; why \"not\r\n \r\n");
  EXPECT_TRUE(looks_like_ir(saved));
  EXPECT_EQ(print(parse(saved, "k.ir")), everything);
  EXPECT_EQ(print(parse(everything.substr(0, everything.size() - 1), "k.ir")), everything);
}

TEST(Text, IsToldFromOtherLanguages) {
  EXPECT_TRUE(looks_like_ir("samebits_ir 99"));
  for (const char* other : {"", "#version 450\n", "\x03\x02\x23\x07", "\"", "; samebits_ir 1"})
    EXPECT_FALSE(looks_like_ir(other)) << other;
}

TEST(Text, WrittenByHandHasItsOwnLinesAndNeedsFewTypes) {
  const Kernel kernel = parse(R"(samebits_ir 1
    workgroup_size 8
    body {
      block { %half = fmul 1.0:f64, 0.5:f64 }
      %half = ult 1 2
    })",
                              "mine.ir");
  EXPECT_EQ(kernel.invocations(), 8);
  EXPECT_EQ(kernel.type(kernel.body.instructions[0].regions[0].instructions[0].result()), Type::F64);
  EXPECT_EQ(kernel.type(kernel.body.instructions[1].result()), Type::Bool);
  EXPECT_EQ(kernel.source(kernel.body.instructions[1].location).text(), "mine.ir:5");
}

TEST(Text, KeepsTheBitsOfConstantsAndTheBytesOfNames) {
  fuzz::Random random(3);
  Kernel kernel;
  Builder b(kernel, kernel.body);
  kernel.workgroup_size.fill(b.i32(1));
  for (int byte = 0; byte < 256; ++byte) kernel.name += static_cast<char>(byte);
  for (const Type type : all_types) {
    b.array(kernel.name, Space::Constant, type, b.i32(0x10000));
    for (Bits i = 0; i < 0x10000; ++i) {
      const Bits wide = i % 2 == 0 ? random.edge(type) : random.bits();
      kernel.memories.back().data.push_back((bit_width(type) <= 16 ? i : wide) & all_ones(type));
    }
  }
  b.yield();
  const Kernel parsed = parse(print(kernel), "k.ir");
  EXPECT_EQ(parsed.name, kernel.name);
  for (std::size_t i = 0; i < all_types.size(); ++i) {
    EXPECT_EQ(parsed.memories[i].name, kernel.name);
    EXPECT_TRUE(parsed.memories[i].data == kernel.memories[i].data) << name(all_types[i]);
  }
}

TEST(Text, RefusesBadTextByLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"%a = frobnicate 1", R"(expected an operation, found "frobnicate")"},
      {"%a = ADD 1, 2", R"(expected an operation, found "ADD")"},
      {"%a = add %b, 1", R"("%b" is not defined here)"},
      {"%a = add %a, 1", R"("%a" is not defined here)"},
      {"loop (%a = 0, %a = 1) { }", "is already defined"},
      {"break ^out", R"("^out" is not defined here)"},
      {"clear @nowhere", "is not defined here"},
      {"%a = bitcast 1", "needs a type"},
      {"%a:u32 = not 1", "expected a type"},
      {"%a = not 256:i8", "not a constant of type i8"},
      {"%a = not -129:i8", "not a constant of type i8"},
      {"%a = not 99999999999999999999999", "not a constant of type i32"},
      {"%a = fneg 1e39", "not a constant of type f32"},
      {"%a = fneg 1e5:f16", "not a constant of type f16"},
      {"%a = local_id -1", "expected a number"},
      {"%a = not 1 !4", "needs a `files` line"},
      {"%a =\u00a0not 1", "a character outside ASCII"},
      {"fence ]", "expected the end of the line"},
      {"} body {", "expected nothing after the body"},
  };
  for (const auto& each : cases)
    EXPECT_THAT([&] { parse(fmt::format("samebits_ir 1\nworkgroup_size 1\nbody {{\n{}\n}}", each.first), "k.ir"); },
                refused("k.ir:4: ", each.second));
  EXPECT_THAT([] { parse("", "k.ir"); }, refused("k.ir:1: ", "found the end of the text"));
  EXPECT_THAT([] { parse("samebits_ir 1\rworkgroup_size 1\r", "k.ir"); }, refused("k.ir:1: ", "CR alone"));
  EXPECT_THAT([] { parse("samebits_ir 2\n", "k.ir"); }, refused("version 2", "reads version 1"));
  EXPECT_THAT([] { parse("samebits_ir 1\nkernel \"a\n\"", "k.ir"); }, refused("k.ir:2: ", "no closing quote"));
  EXPECT_THAT([] { parse("samebits_ir 1\nkernel \"\\q\"", "k.ir"); }, refused("k.ir:2: ", "an escape"));
}

TEST(Text, ErrorsNameTheTextAndNotItsSource) {
  EXPECT_THAT([] { parse(std::regex_replace(everything, std::regex("local_id 1"), "local_id 5"), "k.ir"); },
              refused("k.ir:34: local_id"));
}

TEST(Text, RefusesDeepNestingAtOnce) {
  std::string text = "samebits_ir 1\nworkgroup_size 1\nbody {";
  for (int i = 0; i < 100'000; ++i) text += " block {";
  EXPECT_THAT([&] { parse(text, "k.ir"); }, refused("nest more than 256 deep"));
}

TEST(Text, DamagedTextIsRefusedOrIsAKernel) {
  for (std::size_t length = 0; length + 1 < everything.size(); ++length)
    ASSERT_THAT([&] { parse(everything.substr(0, length), "k.ir"); }, refused("k.ir:")) << length;

  fuzz::Random random(4);
  int accepted = 0;
  for (int i = 0; i < 10'000; ++i) {
    std::string text = everything;
    const std::size_t place = random.below(text.size());
    const std::size_t removed = random.below(6);
    const std::size_t source = random.below(text.size());
    text.replace(
        place, removed,
        random.percent(70) ? text.substr(source, random.below(12)) : std::string(1, static_cast<char>(source)));
    std::string printed;
    try {
      printed = print(parse(text, "k.ir"));
    } catch (const Error& error) {
      ASSERT_EQ(error.location().file, "k.ir");
      continue;
    }
    ASSERT_EQ(print(parse(printed, "k.ir")), printed);
    ++accepted;
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace samebits::ir
