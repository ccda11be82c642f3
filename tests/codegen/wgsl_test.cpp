// What the WGSL writer refuses, and what it makes of users' text. tests/web runs what it writes.
#include <fmt/core.h>

#include "codegen/text/names.hpp"
#include "fixtures/devices.hpp"

namespace samebits {
namespace {

using fixtures::IsRefused;
using testing::HasSubstr;
using testing::Not;

std::string emit(const std::string& source, std::string_view profile = {}) {
  return Kernel::from_source("#version 450\n" + source).emit(Target::Wgsl, profile);
}

auto emitting(const std::string& source) {
  return [=] { return emit(source); };
}

constexpr const char* squares = R"(
  layout(binding = 3) buffer X { float x[]; };
  layout(push_constant) uniform Push { float y[5]; };
  void main() { x[0] = x[0] * y[4]; })";

TEST(Wgsl, ThePortableProfileHasNoFloatAndNeedsNoZeros) {
  const std::string text = emit(squares);
  codegen::Words words;
  codegen::add_words(text, words);
  EXPECT_FALSE(words.contains("f32"));
  EXPECT_THAT(text, HasSubstr("push constants as a uniform buffer of 32 bytes at @group(0) @binding(4)"));
  EXPECT_THAT(text, Not(HasSubstr("@binding(5)")));
}

TEST(Wgsl, AProfileWithFloatsAsksForZerosAndLosesWhatWgslLacks) {
  const std::string text = emit(squares, "f32,f64,subgroups");
  EXPECT_THAT(text, HasSubstr("for the profile \"f32\""));
  EXPECT_THAT(text, HasSubstr("16 zero bytes at @group(0) @binding(5)"));
}

TEST(Wgsl, LeavesOutABindingThatIsNotUsed) {
  const std::string text = emit(std::string("layout(binding = 7) uniform sampler2D spare;") + squares);
  EXPECT_THAT(text, Not(HasSubstr("spare")));
}

TEST(Wgsl, UsersTextStaysText) {
  const std::string hostile = "a\\x0a@compute\xe2\x80\xa8@fragment /* zeros";
  const std::string text = Kernel::from_source(fmt::format(R"(samebits_ir 1
    kernel "{0}"
    files "{0}"
    workgroup_size 1
    storage @x binding 0 writable
    body {{
      store @x[0], 1 !7
    }})",
                                                           hostile))
                               .emit(Target::Wgsl);
  EXPECT_EQ(codegen::identifier('m', 0, "a\n@compute /* b"), "m0_a_compute_b");
  EXPECT_THAT(text, HasSubstr("// a_@compute___@fragment /* zeros, as samebits"));
  EXPECT_THAT(text, Not(HasSubstr("@binding(1)")));
}

TEST(Wgsl, KeepsTheEntryPointUnlessItsNameIsTaken) {
  const auto named = [](std::string_view name) {
    const std::string text = fmt::format("samebits_ir 1\nentry \"{}\"\nworkgroup_size 1\nbody {{\n}}\n", name);
    return [=] { return Kernel::from_source(text).emit(Target::Wgsl); };
  };
  EXPECT_THAT(named("advance")(), HasSubstr("fn advance("));
  for (const char* name : {"filter", "u32", "two words", "2d", "__x"})
    EXPECT_THAT(named(name), IsRefused("entry point", name));
}

TEST(Wgsl, RefusesImagesThatWebGpuLacks) {
  const auto with = [](std::string_view declaration, std::string_view statement) {
    return emitting(
        fmt::format("layout(binding = 1) buffer X {{ vec4 x; }};\nlayout(binding = 0{} picture;\n"
                    "void main() {{ {}; }}",
                    declaration, statement));
  };
  const std::string_view store = "imageStore(picture, ivec2(0), x)";
  EXPECT_THAT(with(", r8) uniform image2D", store), IsRefused(":4:", "'picture'", "format r8"));
  EXPECT_THAT(with(") uniform writeonly image2D", store), IsRefused(":4:", "needs its format"));
  EXPECT_THAT(with(", rgba8) uniform image2D", "imageStore(picture, ivec2(0), imageLoad(picture, ivec2(1)))"),
              IsRefused(":4:", "both read and write"));
  EXPECT_THAT(with(", rgba8) uniform imageCube", "imageStore(picture, ivec3(0), x)"), IsRefused(":4:", "cube"));
  EXPECT_THAT(with(") uniform sampler2D", "x = texelFetch(picture, ivec2(0), 0)"), IsRefused(":4:", "sampled"));
  EXPECT_THAT(with(", r32ui) uniform uimage2D", "imageAtomicAdd(picture, ivec2(0), 1)"), IsRefused(":4:", "atomic"));
}

TEST(Wgsl, RefusesAFenceOnlyIfItCanBeObserved) {
  const std::string head = "layout(binding = 0) coherent buffer X { uint flag, x; };\nvoid main() {\n";
  EXPECT_THAT(emit(head + "x = 1; memoryBarrierBuffer(); atomicAdd(flag, 1); }"), HasSubstr("atomicAdd"));
  EXPECT_THAT(emitting(head + "if (atomicAdd(flag, 1) == 7) {\nmemoryBarrierBuffer(); ++x; } }"),
              IsRefused(":5:", "memory barrier between workgroups"));
}

TEST(Wgsl, RefusesWhatAnOverrideCannotDo) {
  const std::string buffer = "layout(binding = 0) buffer X { float x[]; };\n";
  EXPECT_THAT(emitting(buffer + "layout(constant_id = 0) const int n = 4;\n"
                                "void main() { float own[n]; own[int(x[0])] = 1; x[0] = own[int(x[1])]; }"),
              IsRefused(":4:", "'own'", "specialization constant"));
  EXPECT_THAT(emitting(buffer + "layout(constant_id = 0) const float far = 1.0 / 0.0; void main() { x[0] = far; }"),
              IsRefused("'far'", "infinite"));
}

TEST(Wgsl, RefusesNestingThatBrowsersDo) {
  std::string source = "layout(binding = 0) buffer X { int x[]; }; void main() {\n";
  for (int n = 0; n < 60; ++n) source += fmt::format("if (x[{0}] < 2) {{ x[{0}] += 1;\n", n);
  EXPECT_THAT(emitting(source + std::string(61, '}')), IsRefused(":62:", "nested more than 59"));
}

}  // namespace
}  // namespace samebits
