// Integer and float instructions against the rules of docs/semantics.md.
#include <cmath>
#include <random>

#include "frontend/shader.hpp"

namespace samebits::frontend {
namespace {

TEST(Integers, DivisionFollowsTheSignsAndSurvivesZero) {
  const Words module = assembly(2, 3, R"(
    %a = OpSDiv %uint %in0 %in1   OpStore %out0 %a
    %b = OpSRem %uint %in0 %in1   OpStore %out1 %b
    %c = OpSMod %uint %in0 %in1   OpStore %out2 %c)");
  EXPECT_EQ(run(module, ints({-7, 3})), ints({-2, -1, 2}));
  EXPECT_EQ(run(module, ints({7, -3})), ints({-2, 1, -2}));
  EXPECT_EQ(run(module, ints({6, -3})), ints({-2, 0, 0}));
  EXPECT_EQ(run(module, ints({-7, 0})), ints({-7, 0, 0}));
  EXPECT_EQ(run(module, ints({INT32_MIN, -1})), ints({INT32_MIN, 0, 0}));
}

TEST(Integers, ShiftCountsWrapAtTheWidthOfTheValue) {
  EXPECT_THAT(run("put(u(0) << u(1)); put(uint(uint8_t(u(0)) << u(1))); put(uint(uint64_t(u(0)) << u(1) >> 32));"
                  "put(-i(0) >> uint64_t(u(1)));",
                  {3, 33}),
              ElementsAre(6, 6, 6, 0xfffffffe));
}

TEST(Integers, BitFieldsAreClampedToTheWord) {
  const Words module = glsl(R"(void main() {
    put(bitfieldExtract(u(0), i(2), i(3))); put(bitfieldExtract(i(0), i(2), i(3)));
    put(bitfieldInsert(u(0), u(1), i(2), i(3))); })");
  constexpr std::uint32_t base = 0x9abcdef1;
  constexpr std::uint32_t inserted = 0x35c0ffee;
  for (const std::uint32_t offset : {0U, 5U, 31U, 32U, 33U, ~0U}) {
    for (const std::uint32_t count : {0U, 1U, 11U, 32U, 40U, ~0U}) {
      Words expected = {0, 0, base};
      for (std::uint64_t k = 0; k < count && offset + k < 32; ++k) {
        const std::uint32_t bit = base >> (offset + k) & 1;
        expected[0] |= bit << k;
        expected[1] = expected[0] | (0 - bit) << k;
        expected[2] ^= (bit ^ (inserted >> k & 1)) << (offset + k);
      }
      EXPECT_EQ(run(module, {base, inserted, offset, count}), expected) << offset << " " << count;
    }
  }
}

TEST(Integers, BitsAreFoundAndCounted) {
  const Words module = glsl(R"(void main() {
    put(findLSB(u(0))); put(findMSB(u(0))); put(findMSB(i(0))); put(bitCount(u(0))); put(bitfieldReverse(u(0)));
    put(abs(i(0))); put(sign(i(0))); put(clamp(i(0), -5, 5)); put(clamp(u(0), 1u, 5u)); })");
  EXPECT_EQ(run(module, {0}), ints({-1, -1, -1, 0, 0, 0, 0, 0, 1}));
  EXPECT_EQ(run(module, {0x50}), ints({4, 6, 6, 2, 0x0a000000, 0x50, 1, 5, 5}));
  EXPECT_EQ(run(module, ints({-1})), ints({0, 31, -1, 32, -1, 1, -1, -1, 5}));
  EXPECT_EQ(run(module, {0x80000000}), ints({31, 31, 30, 1, 1, INT32_MIN, -1, -5, 5}));
}

TEST(Integers, CarriesAndWideProducts) {
  EXPECT_EQ(run(R"(uint c, h, l; int sh, sl;
                   put(uaddCarry(u(0), u(1), c)); put(c); put(usubBorrow(u(1), u(0), c)); put(c);
                   umulExtended(u(0), u(1), h, l); put(h); put(l); imulExtended(i(0), i(1), sh, sl); put(sh);)",
                {0xfffffffe, 5}),
            ints({3, 1, 7, 1, 4, -10, -1}));
}

TEST(Integers, DotProductsUnpackAndSaturate) {
  const Words module = assembly(3, 5, R"(
    %a = OpSDot %uint %in0 %in1 PackedVectorFormat4x8Bit              OpStore %out0 %a
    %b = OpUDot %uint %in0 %in1 PackedVectorFormat4x8Bit              OpStore %out1 %b
    %c = OpSUDot %uint %in0 %in1 PackedVectorFormat4x8Bit             OpStore %out2 %c
    %d = OpSDotAccSat %uint %in0 %in1 %in2 PackedVectorFormat4x8Bit   OpStore %out3 %d
    %e = OpUDotAccSat %uint %in0 %in1 %in2 PackedVectorFormat4x8Bit   OpStore %out4 %e)",
                                "", "", "OpCapability DotProduct OpCapability DotProductInput4x8BitPacked");
  EXPECT_EQ(run(module, {0xff000002, 0xfe000003, 0x7ffffffc}), ints({8, 64776, -248, INT32_MAX, 0x7ffffffcU + 64776}));
  EXPECT_EQ(run(module, {0xff, 5, 0x80000002}), ints({-5, 1275, -5, INT32_MIN, 0x80000002 + 1275}));
  EXPECT_EQ(run(module, {2, 5, 0xfffffffe}), ints({10, 10, 10, 8, 0xffffffff}));
}

TEST(Conversions, BitcastsPutTheLowBitsFirst) {
  EXPECT_THAT(run(R"(u8vec4 b = unpack8(u(0)); put(pack32(b.wzyx)); put(uint(unpack16(u(0)).y));
                     put(unpack32(pack64(uvec2(u(0), u(1))) >> 8).x); put(int(int8_t(b.w))); put(uint(b.w));
                     put(float(packDouble2x32(uvec2(0, u(1))))); put(unpackDouble2x32(double(f(1))).y);)",
                  {0x84030201, 0x40000000}),
              ElementsAre(0x01020384, 0x8403, 0x00840302, 0xffffff84, 0x84, bits(2), 0x40000000));
}

TEST(Conversions, QuantizingDropsSubnormalHalves) {
  const Words module = assembly(1, 1, "%q = OpQuantizeToF16 %float %f0  %r = OpBitcast %uint %q  OpStore %out0 %r");
  for (const auto& [x, expected] :
       {std::pair(1 + 0x1.8p-10F, 1 + 0x1p-9F), {-0x1p-15F, -0.0F}, {65520.0F, INFINITY}, {0x1p-14F, 0x1p-14F}})
    EXPECT_THAT(run(module, {bits(x)}), ElementsAre(bits(expected)));
}

TEST(Conversions, NarrowingObeysItsRoundingMode) {
  const auto narrowed = [](const std::string& mode, float x) {
    return run(
        assembly(1, 1,
                 "%h = OpFConvert %half %f0  %w = OpFConvert %float %h  %r = OpBitcast %uint %w  OpStore %out0 %r",
                 "%half = OpTypeFloat 16", "OpDecorate %h FPRoundingMode " + mode, "OpCapability Float16"),
        {bits(x)})[0];
  };
  struct Case {
    float x, inwards, outwards;
  };
  for (const auto [x, inwards, outwards] : {Case{1.0001F, 1, 1 + 0x1p-10F},
                                            {1.0009F, 1, 1 + 0x1p-10F},
                                            {2, 2, 2},
                                            {1e9F, 65504, INFINITY},
                                            {1e-20F, 0, 0x1p-24F},
                                            {INFINITY, INFINITY, INFINITY}}) {
    EXPECT_EQ(narrowed("RTZ", x), bits(inwards));
    EXPECT_EQ(narrowed("RTZ", -x), bits(-inwards));
    EXPECT_EQ(narrowed("RTP", x), bits(outwards));
    EXPECT_EQ(narrowed("RTP", -x), bits(-inwards));
    EXPECT_EQ(narrowed("RTN", x), bits(inwards));
    EXPECT_EQ(narrowed("RTN", -x), bits(-outwards));
  }
}

TEST(Floats, EveryComparisonOrderedAndNot) {
  std::string body;
  int k = 0;
  for (const char* order : {"Ord", "Unord"})
    for (const char* test : {"Equal", "NotEqual", "LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"})
      body +=
          fmt::format("%b{0} = OpF{1}{2} %bool %f0 %f1  %r{0} = OpSelect %uint %b{0} %c1 %c0  OpStore %out{0} %r{0}\n",
                      k++, order, test);
  const Words module = assembly(2, k, body);
  EXPECT_THAT(run(module, floats({1, 2})), ElementsAre(0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0));
  EXPECT_THAT(run(module, floats({2, 1})), ElementsAre(0, 1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1));
  EXPECT_THAT(run(module, floats({0, -0.0F})), ElementsAre(1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1));
  EXPECT_THAT(run(module, floats({NAN, 1})), ElementsAre(0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1));
}

TEST(Floats, RemaindersAndNanAwareForms) {
  EXPECT_EQ(run(assembly(3, 3, R"(
    %a = OpFMod %float %f0 %f1                      %x = OpBitcast %uint %a  OpStore %out0 %x
    %b = OpFRem %float %f0 %f1                      %y = OpBitcast %uint %b  OpStore %out1 %y
    %c = OpExtInst %float %glsl NClamp %f2 %f0 %f1  %z = OpBitcast %uint %c  OpStore %out2 %z)"),
                floats({-7.5, 2, NAN})),
            floats({0.5, -1.5, -7.5}));
}

const Words awkward = {0,          0x80000000, 1,          0x807fffff, 0x00800000, 0x00c00001, 0x3f800000,
                       0xbfc00001, 0x40490fdb, 0xcb000000, 0x7f7fffff, 0x7f800000, 0xff800000, 0xffc12345};

std::uint32_t canonical(float x) { return std::isnan(x) ? nan_bits : bits(x); }

TEST(Floats, ModfAndFrexpAgreeWithTheCLibrary) {
  const Words functions =
      glsl("void main() { float w; int e; put(modf(f(0), w)); put(w); put(frexp(f(0), e)); put(e); }");
  const Words other_forms = assembly(1, 4, R"(
    %m = OpExtInst %pair %glsl ModfStruct %f0
    %m0 = OpCompositeExtract %float %m 0  %x = OpBitcast %uint %m0  OpStore %out0 %x
    %m1 = OpCompositeExtract %float %m 1  %y = OpBitcast %uint %m1  OpStore %out1 %y
    %s = OpExtInst %float %glsl Frexp %f0 %out3  %z = OpBitcast %uint %s  OpStore %out2 %z)",
                                     "%pair = OpTypeStruct %float %float");
  for (const std::uint32_t word : awkward) {
    const auto x = std::bit_cast<float>(word);
    float whole = 0;
    int exponent = 0;
    const float fraction = std::modf(x, &whole);
    const float significand = std::frexp(x, &exponent);
    const Words expected =
        ints({canonical(fraction), canonical(whole), canonical(significand), std::isfinite(x) ? exponent : 0});
    EXPECT_EQ(run(functions, {word}), expected) << x;
    EXPECT_EQ(run(other_forms, {word}), expected) << x;
  }
}

TEST(Floats, LdexpRoundsOnce) {
  const Words module = glsl("void main() { for (int k = 1; k < src.length(); ++k) put(ldexp(f(0), i(k))); }");
  Words input = ints({0, INT32_MIN, INT32_MAX});
  for (int n = -400; n <= 400; ++n) input.push_back(n);
  for (const std::uint32_t word : awkward) {
    input[0] = word;
    Words expected;
    for (const std::uint32_t n : std::span(input).subspan(1))
      expected.push_back(canonical(std::ldexp(std::bit_cast<float>(word), static_cast<int>(n))));
    EXPECT_EQ(run(module, input), expected) << word;
  }
}

TEST(Floats, HalvesAndDoublesSplitAndScale) {
  EXPECT_EQ(run(R"(int e; double tiny = ldexp(double(f(0)), -1074); put(uint(doubleBitsToUint64(tiny)));
                   put(float(frexp(tiny, e))); put(e);
                   float16_t h = ldexp(float16_t(f(0)), -25); put(uint(float16BitsToUint16(h)));
                   put(float(frexp(h, e))); put(e); put(float(inversesqrt(double(f(1)))));)",
                floats({5.5, 16})),
            ints({6, bits(0.75), -1071, 3, bits(0.75), -22, bits(0.25)}));
}

TEST(Floats, PackingRoundsToEvenAndClamps) {
  EXPECT_THAT(
      run(R"(vec4 v = vec4(f(0), f(1), f(2), f(3));
                     put(packUnorm4x8(v)); put(packSnorm4x8(v)); put(packUnorm2x16(v.xy)); put(packSnorm2x16(v.xz));
                     put(packHalf2x16(v.xw)); put(unpackUnorm4x8(u(4)).xy); put(unpackSnorm4x8(u(4)).xy);
                     put(unpackUnorm2x16(u(4)).x); put(unpackSnorm2x16(u(4)).y); put(unpackHalf2x16(u(4)).y);)",
          {bits(0.5), bits(7), bits(-3), 0xffc12345, 0xc0008003}),
      ElementsAre(0x0000ff80, 0x81817f40, 0xffff8000, 0x80014000, 0x7e003800, bits(3.0F / 255), bits(128.0F / 255),
                  bits(3.0F / 127), bits(-1), bits(32771.0F / 65535), bits(-16384.0F / 32767), bits(-2)));
}

TEST(Floats, SignAndStepOfZeroAndNan) {
  EXPECT_EQ(run("put(sign(vec4(f(0), f(1), f(2), f(3)))); put(step(f(0), vec3(f(0), f(1), f(2)))); put(isinf(f(2)));",
                floats({-0.0F, NAN, -INFINITY, 1e-45F})),
            ints({0, 0, bits(-1), bits(1), bits(1), bits(1), 0, 1}));
}

TEST(Floats, FormulasRoundAtEachStepInOrder) {
  const Words module = glsl(R"(void main() {
    vec3 a = vec3(f(0), f(1), f(2)), b = vec3(f(3), f(4), f(5));
    put(dot(a, b)); put(distance(a, b)); put(normalize(a).y); put(cross(a, b)); put(mix(a.x, a.y, a.z));
    put(smoothstep(-1.5, 1.0 + abs(a.x), b.x)); put(reflect(a, b).x); put(refract(a, b, f(6)).z); put(faceforward(a, a, b).x);
    put(fract(a.x)); put(radians(a.x)); put(degrees(a.x)); put((mat2(a, b.x) * b.yz).y); put((b.yz * mat2(a, b.x)).y);
    put(determinant(mat3(a, b, b.zxy))); })");
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<float> in(7);
    for (float& x : in) x = static_cast<float>(static_cast<int>(random())) * 0x1.1p-31F;
    const auto dot = [](const float* x, const float* y) {
      return std::fma(x[2], y[2], std::fma(x[1], y[1], x[0] * y[0]));
    };
    const float* a = &in[0];
    const float* b = &in[3];
    const float d = dot(b, a);
    const float eta = in[6];
    const std::array apart = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    const float t = std::clamp((b[0] + 1.5F) / (1 + std::abs(a[0]) + 1.5F), 0.0F, 1.0F);
    const float k = 1 - eta * eta * (1 - d * d);
    EXPECT_EQ(
        run(module, floats(in)),
        floats({d, std::sqrt(dot(apart.data(), apart.data())),
                a[1] * static_cast<float>(1 / std::sqrt(double{dot(a, a)})), a[1] * b[2] - b[1] * a[2],
                a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1], a[0] * (1 - a[2]) + a[1] * a[2],
                t * t * (3 - 2 * t), a[0] - 2 * d * b[0], k < 0 ? 0 : eta * a[2] - (eta * d + std::sqrt(k)) * b[2],
                d < 0 ? a[0] : -a[0], a[0] - std::floor(a[0]), a[0] * 0.017453292519943295F, a[0] * 57.29577951308232F,
                std::fma(b[0], b[2], a[1] * b[1]), std::fma(b[2], b[0], b[1] * a[2]),
                a[0] * (b[1] * b[1] - b[2] * b[0]) - a[1] * (b[0] * b[1] - b[2] * b[2]) +
                    a[2] * (b[0] * b[0] - b[1] * b[2])}));
  }
}

TEST(Matrices, ProductsAndInversesOfSmallIntegersAreExact) {
  EXPECT_EQ(run(R"(mat4 m = mat4(1, 2, 0, 1,  3, 7, 1, 3,  0, 2, 3, 4,  2, 4, 1, 7) * f(0);
                   mat4 one = inverse(m) * m; put(determinant(m));
                   for (int k = 0; k < 4; ++k) put(abs(one[k]));
                   mat2x3 o = outerProduct(m[1].xyz, m[3].xy); put(o[1]); put((transpose(o) * o)[1]);)",
                floats({1})),
            floats({1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 12, 28, 4, 472, 944}));
}

TEST(Floats, EachElementaryFunctionIsItself) {
  const auto narrowed = [](std::initializer_list<double> exact) { return floats({exact.begin(), exact.end()}); };
  // None of these is near a tie, so the C library's doubles round to the right floats.
  EXPECT_EQ(run(R"(float x = f(0), y = f(1);
                   put(vec4(sin(x), cos(x), tan(x), asin(x))); put(vec4(acos(x), atan(x), atan(x, y), sinh(x)));
                   put(vec4(cosh(x), tanh(x), asinh(x), acosh(y))); put(vec4(atanh(x), exp(x), exp2(x), log(y)));
                   put(vec4(log2(y), pow(x, y), round(y), trunc(-y))); put(vec3(ceil(y), floor(-y), sqrt(y)));)",
                floats({0.75, 2.5})),
            narrowed({std::sin(.75),
                      std::cos(.75),
                      std::tan(.75),
                      std::asin(.75),
                      std::acos(.75),
                      std::atan(.75),
                      std::atan2(.75, 2.5),
                      std::sinh(.75),
                      std::cosh(.75),
                      std::tanh(.75),
                      std::asinh(.75),
                      std::acosh(2.5),
                      std::atanh(.75),
                      std::exp(.75),
                      std::exp2(.75),
                      std::log(2.5),
                      std::log2(2.5),
                      std::pow(.75, 2.5),
                      2,
                      -2,
                      3,
                      -3,
                      std::sqrt(2.5)}));
}

}  // namespace
}  // namespace samebits::frontend
