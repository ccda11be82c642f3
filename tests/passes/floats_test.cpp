// Every route of a float operation gives the reference's bits, on a device that does no more than its profile says.
//
// SAMEBITS_FUZZ_FIRST and SAMEBITS_FUZZ_COUNT choose the seeds of the random kernels, and SAMEBITS_FLOAT_GROUPS how
// many times 64 operands each operation gets.
#include <gmock/gmock.h>

#include "fixtures/float_cases.hpp"
#include "fixtures/fuzz_settings.hpp"
#include "frontend/glsl.hpp"
#include "frontend/spirv.hpp"
#include "ir/verify.hpp"
#include "passes/float_model.hpp"
#include "passes/lower.hpp"
#include "passes/shader_guarantees.hpp"
#include "passes/shader_model.hpp"
#include "passes/tiles.hpp"

namespace samebits::passes {
namespace {

using fuzz::small_number;

class Routes : public testing::TestWithParam<FloatDevice> {
 protected:
  static void check_records(const fuzz::Case& example) {
    const Kernel lowered = lower_floats(example.kernel, frontend::builtin_routine, parse_profile(GetParam().profile));
    verify(lowered, Stage::Lowered);
    const Contents found = interpret(FloatModel(lowered, GetParam()).run(), example, false, false);
    const Contents expected = interpret(example.kernel, example, false, false);
    EXPECT_EQ(fuzz::first_difference(found[0], expected[0]), "") << example.kernel.name;
  }

  static void for_each_seed(std::uint64_t usual_count, const auto& visit) {
    const std::uint64_t first = fuzz_setting("SAMEBITS_FUZZ_FIRST", 0);
    const std::uint64_t count = fuzz_setting("SAMEBITS_FUZZ_COUNT", usual_count);
    for (std::uint64_t seed = first; seed < first + count; ++seed) visit(seed);
  }

  const std::uint32_t groups_ = fuzz_setting("SAMEBITS_FLOAT_GROUPS", 32);
};

TEST_P(Routes, OfArithmetic) {
  // Where there are floats, an operation without an f32 or f64 takes the routes of those.
  const bool has_floats = parse_profile(GetParam().profile).f32;
  const auto is_wanted = [&](Op op, Typing typing) {
    return !has_floats || op == Op::Fma || op == Op::FConvert ||
           (bit_width(typing.operand) >= 32 && (bit_width(typing.result) >= 32 || typing.result == Type::Bool));
  };
  fuzz::for_each_operation(Kind::Arithmetic, groups_, is_wanted, check_records);
}

TEST_P(Routes, OfElementaryFunctions) {
  // tests/kernels has the routines themselves, so with no float route a few show that they are wired in.
  const Profile profile = parse_profile(GetParam().profile);
  const auto is_wanted = [&](Op op, Typing typing) {
    return op == Op::Rsqrt || op == Op::Pow || op == Op::Exp || has_pair_route(op, typing.result, profile) ||
           (typing.result == Type::F32 && has_float_route(op, Type::F32, profile));
  };
  fuzz::for_each_operation(Kind::Elementary, groups_ / 4, is_wanted, check_records);
}

TEST_P(Routes, OfDivisionByAConstant) {
  fuzz::Random random(2);
  for (const double divisor :
       {3.0, -10.0, 0x1p-20, 0x1.fffffep0, 0x1.000002p-24, 0x1.6a09e6p23, 0x1.8p-30, 0x1.8p120}) {
    fuzz::RecordKernel kernel(fmt::format("division by {}", divisor),
                              divisor < 0 ? Denormals::Flush : Denormals::Preserve);
    const Value y = kernel.b.real(Type::F32, divisor);
    for (std::uint32_t i = 0; i < 3; ++i) kernel.store(3 + i, kernel.b(Op::FDiv, kernel.load(Type::F32, i), y));
    check_records(kernel.finish(groups_, [&] { return fuzz::hard_operands(random, Op::FAdd, Type::F32); }));
  }
}

TEST_P(Routes, OfDivisionByASharedDivisor) {
  fuzz::Random random(3);
  for (const Denormals denormals : {Denormals::Preserve, Denormals::Flush}) {
    fuzz::RecordKernel kernel("division by a shared divisor", denormals);
    const Value y = kernel.load(Type::F32, 1);
    for (std::uint32_t i = 0; i < 3; ++i) kernel.store(3 + i, kernel.b(Op::FDiv, kernel.load(Type::F32, i), y));
    check_records(kernel.finish(groups_, [&] { return fuzz::hard_operands(random, Op::FDiv, Type::F32); }));
  }
}

TEST_P(Routes, NearUnderflow) {
  for_each_seed(40, [](std::uint64_t seed) { check_records(fuzz::underflowing_case(seed, 8)); });
}

TEST_P(Routes, ThroughTiles) {
  for_each_seed(12, [](std::uint64_t seed) { check_records(fuzz::tiled_case(seed, 8)); });
}

TEST_P(Routes, InRandomKernels) {
  const Profile profile = parse_profile(std::string(GetParam().profile) + ",i64,i64-atomics,subgroups");
  for_each_seed(20, [&](std::uint64_t seed) {
    const fuzz::Case example = fuzz::generate(seed);
    const Kernel kernel = specialize(example.kernel);
    const Kernel shader = lower(kernel, frontend::builtin_routine, profile).kernel;
    EXPECT_TRUE(run_shader(FloatModel(shader, GetParam()).run(), example) == interpret(kernel, example)) << kernel.name;
  });
}

INSTANTIATE_TEST_SUITE_P(Devices, Routes, testing::ValuesIn(float_devices), testing::PrintToStringParamName());

TEST(Grids, HoldOfResultsAndProveSafety) {
  using enum Op;
  fuzz::Random random(1);
  int safe = 0;
  for (int round = 0; round < 400'000; ++round) {
    const Op op = random.one_of({FAdd, FSub, FMul, Fma, Fma, FMin, FMax, FLt, FEq, Floor, Trunc, Sqrt, FDiv});
    const Typing typing = {Type::F32, op == FLt || op == FEq ? Type::Bool : Type::F32};
    std::array<Bits, 3> x = {small_number(random), small_number(random), small_number(random)};
    if (random.percent(50)) x[2] = evaluate(FMul, {Type::F32, Type::F32}, x, Denormals::Preserve) ^ sign_bit(Type::F32);
    std::vector<Grid> grids;
    for (std::size_t i = 0; i < operation(op).signature.operands.size(); ++i) {
      const Grid own = Grid::of_constant(x[i]);
      grids.push_back(random.percent(50) ? own : own.joined(Grid::of_constant(small_number(random))));
    }

    const Bits result = evaluate(op, typing, x, Denormals::Preserve);
    const auto where = [&] { return fmt::format("{} {:x}", name(op), fmt::join(x, " ")); };
    if (is_on_grid(op) && is_safe(op, grids)) {
      ++safe;
      ASSERT_EQ(evaluate(op, typing, x, Denormals::Flush), result) << where();
    }
    const double size = typing.result == Type::F32 ? std::fabs(to_double(Type::F32, result)) : NAN;
    if (std::isnan(size)) continue;
    const Grid grid = result_grid(op, Type::F32, grids);
    ASSERT_FALSE(grid.is_never_negative && to_double(Type::F32, result) < 0) << where();
    if (grid.is_never_zero) ASSERT_NE(to_double(Type::F32, evaluate(op, typing, x, Denormals::Flush)), 0) << where();
    if (std::isinf(size)) continue;
    ASSERT_LE(size, std::ldexp(1, grid.most)) << where();
    ASSERT_TRUE(size == 0 ? !grid.is_never_zero : size >= std::ldexp(1, grid.least)) << where();
    ASSERT_EQ(std::fmod(size, std::ldexp(1, grid.step)), 0) << where();
  }
  EXPECT_GT(safe, 100'000);
}

Kernel kernel_of(const std::string& statements) {
  const std::string text = R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { float data[]; };
    layout(push_constant) uniform Settings { uint count; float step; };
    void main() { uint me = gl_LocalInvocationID.x; )" +
                           statements + "}";
  return clean_up(frontend::import_kernel(frontend::compile_glsl(text, "k.comp").words, "k.comp"));
}

/// For each stretch that needs tests, their thresholds.
std::vector<std::vector<int>> thresholds(const std::string& statements) {
  const Kernel kernel = kernel_of(statements);
  const Profile profile = parse_profile("float");
  const Speculation speculation(kernel, profile);
  std::vector<std::vector<int>> all;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    const Plan plan = speculation.plan(speculation.stretch_from(instruction));
    if (!plan.thresholds.empty()) all.emplace_back();
    for (const auto& [_, threshold] : plan.thresholds) all.back().push_back(threshold);
  });
  return all;
}

TEST(Speculation, TestsFewValuesAndAsksLittleOfThem) {
  using testing::ElementsAre;
  EXPECT_THAT(thresholds("data[me] = (float(me) + 0.5) * 0.1 - floor(data[me] + 3.0);"), ElementsAre());
  EXPECT_THAT(thresholds("data[me] = data[0] + data[1] - data[2] + data[0];"),
              ElementsAre(ElementsAre(-103, -103, -103)));
  EXPECT_THAT(thresholds("data[me] = data[0] * data[1];"), ElementsAre(ElementsAre(-63, -63)));
  // The sum is tested once, before the loop.
  EXPECT_THAT(thresholds(R"(float sum = data[me];
                            for (uint i = 0; i < count; ++i) sum = fma(data[i], data[i + me], sum);
                            data[me] = sum;)"),
              ElementsAre(ElementsAre(-103, -40, -40)));
}

TEST(Speculation, AsksNothingOfAQuotientByAConstant) {
  using testing::ElementsAre;
  EXPECT_THAT(thresholds("float x = data[0]; data[me] = x * x + floor(x / 3.0);"), ElementsAre(ElementsAre(-63)));
}

TEST(Speculation, AsksNothingOfWhatIsAddedToAmbientLight) {
  using testing::ElementsAre;
  EXPECT_THAT(thresholds("data[me] = 0.8 * (0.1 + max(float(count) - 9.0, 0.0)) + data[0];"), ElementsAre());
  EXPECT_THAT(thresholds("data[me] = 0.8 * (0.1 + min(float(count) - 9.0, 0.0)) + data[0];"),
              ElementsAre(ElementsAre(-103)));
}

TEST(Tiles, AreWatchedOnlyIfTheFlagFits) {
  const Kernel kernel = fuzz::tiled_case(3, 1).kernel;
  Profile profile = parse_profile("float");
  const Speculation facts(kernel, profile);
  const Tiles tiles = find_tiles(kernel, facts, profile);
  EXPECT_THAT(tiles, testing::ElementsAre(MemoryId{1}));
  const auto loop = std::ranges::find(kernel.body.instructions, Op::Loop, &Instruction::op);
  EXPECT_LT(facts.plan({loop, 1}, tiles).thresholds.size(), facts.plan({loop, 1}).thresholds.size());
  profile.workgroup_bytes = kernel.bytes(kernel.memories[1]);
  EXPECT_THAT(find_tiles(kernel, facts, profile), testing::IsEmpty());
}

TEST(Tiles, AreWatchedWithNoRace) {
  const FloatDevice device = {"", "float,subgroups", Denormals::Flush};
  for (std::uint64_t seed = 5; seed < 8; ++seed) {
    const fuzz::Case example = fuzz::tiled_case(seed, 8);
    const Kernel shader = lower(example.kernel, frontend::builtin_routine, parse_profile(device.profile)).kernel;
    EXPECT_TRUE(run_shader(FloatModel(shader, device).run(), example) == interpret(example.kernel, example)) << seed;
  }
}

TEST(Speculation, LeavesBarriersInUniformControlFlow) {
  const Profile profile = parse_profile("float");
  const Kernel kernel = kernel_of(R"(for (float t = step; t < 1.0; t = abs(t) + exp(step) * step) {
                                       float x = data[me] * data[me + 1] * -t;
                                       if (-t * step < -0.5) barrier();
                                       data[me] = x * x;
                                       barrier();
                                     })");
  EXPECT_NO_THROW(check_guarantees(lower(kernel, frontend::builtin_routine, profile), profile));
}

TEST(Speculation, IsWhatTheseKernelsNeed) {
  const FloatDevice device = {"", "float", Denormals::Flush};
  const Profile untrue = parse_profile("float,keeps-subnormals");
  int wrong = 0;
  for (std::uint64_t seed = 1; seed < 30; seed += 3) {
    const fuzz::Case example = fuzz::underflowing_case(seed, 8);
    const Kernel lowered = lower_floats(example.kernel, frontend::builtin_routine, untrue);
    wrong += interpret(FloatModel(lowered, device).run(), example) == interpret(example.kernel, example) ? 0 : 1;
  }
  EXPECT_GE(wrong, 8);
}

TEST(Speculation, IsNotNeededWhereTheDeviceFlushesAsAsked) {
  Kernel kernel = kernel_of("data[me] = max(data[0] * data[1] - data[2], data[3]);");
  kernel.denormals = Denormals::Flush;
  EXPECT_THAT(lower_floats(kernel, frontend::builtin_routine, parse_profile("f32,flushes-subnormals")).routines,
              testing::IsEmpty());
}

/// The lowered statements, with an `e` for each estimate, an `r` for each branch to rare paths and an `s` for each
/// store.
std::string outline(const std::string& statements) {
  const Kernel kernel = lower_floats(kernel_of(statements), frontend::builtin_routine, {});
  std::string letters;
  for (const Instruction& instruction : kernel.body.instructions) {
    if (instruction.op == Op::FConvert && kernel.type(instruction.result()) == Type::F32) letters += 'e';
    if (instruction.op == Op::If) letters += 'r';
    if (instruction.op == Op::Store) letters += 's';
  }
  return letters;
}

TEST(RarePaths, ShareABranchIfTheyAreIndependentAndAtMostFour) {
  EXPECT_EQ(outline("data[me] = dot(sin(vec2(data[0], data[1])), vec2(step));"), "eers");
  EXPECT_EQ(outline("data[me] = sin(sin(data[0]));"), "erers");
  EXPECT_EQ(outline("float x = sin(data[0]); data[1] = step; data[me] = x + sin(data[2]);"), "esers");
  EXPECT_EQ(outline("vec4 x = sin(vec4(data[0], data[1], data[2], data[3])); data[me] = dot(x, vec4(sin(step)));"),
            "eeeerers");
}

TEST(RarePaths, ShareABranchInALoopBetweenBarriers) {
  const Kernel kernel = lower_floats(kernel_of(R"(
    float sum = 0.0;
    for (uint tile = 0; tile < count; ++tile) {
      barrier();
      for (uint i = 0; i < count; ++i) sum += inversesqrt(data[i + me]);
    }
    data[me] = sum;)"),
                                     frontend::builtin_routine, {});
  EXPECT_TRUE(any_instruction(kernel.body, [](const Instruction& shared) {
    return shared.op == Op::If && std::ranges::count(shared.regions[0].instructions, Op::If, &Instruction::op) == 4;
  }));
}

TEST(RarePaths, ThatDecideABarrierShareNoBranch) {
  const Profile profile = parse_profile("float,keeps-subnormals");
  const Kernel kernel = kernel_of("float x = exp(data[me]); if (exp(step) > 2.0) barrier(); data[me] = x;");
  EXPECT_NO_THROW(check_guarantees(lower(kernel, frontend::builtin_routine, profile), profile));
}

TEST(Profiles, ReadBackFromTheirText) {
  for (const NamedProfile& named : named_profiles()) {
    const Profile profile = parse_profile(named.name);
    EXPECT_EQ(parse_profile(to_string(profile)), profile);
    EXPECT_TRUE(satisfies({}, profile));
    EXPECT_EQ(satisfies(parse_profile("portable"), profile), named.name == "portable");
  }
  EXPECT_EQ(to_string(parse_profile("i64,float")), "f32,fma,rsqrt-estimate,i64");
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT([] { parse_profile("float,quick"); }, ThrowsMessage<Error>(HasSubstr("no profile 'quick'")));
  EXPECT_THAT([] { parse_profile("keeps-subnormals,flushes-subnormals"); }, ThrowsMessage<Error>(HasSubstr("both")));
}

}  // namespace
}  // namespace samebits::passes
