// Specialization gives constants their values everywhere, and checks the limits that depend on them.
#include "ir/specialize.hpp"

#include "ir/refusal.hpp"
#include "ir/text.hpp"

namespace samebits::ir {
namespace {

Kernel open_kernel() {
  return parse(R"(samebits_ir 1
    specialization 0 "side" %side:i32 = 4
    specialization 1 "shared" %shared:i32 = 0
    specialization 7 "own" %own:i32 = 1
    preamble { %twice = shl %side, 1 }
    workgroup_size %side, %twice
    workgroup @tile f32[%shared]
    private @scratch f64[%own]
    routine @r () : i32 { yield %twice }
    body { if true { %a = add %side, %twice } })",
               "k.ir");
}

TEST(Specialize, UsesDefaultsAndAllowsEmptyArrays) {
  const Kernel kernel = specialize(open_kernel());
  EXPECT_EQ(kernel.invocations(), 32);
  EXPECT_EQ(kernel.bytes(kernel.memories[0]), 0);
  EXPECT_NO_THROW(verify(kernel));
}

TEST(Specialize, ReachesEveryUse) {
  const std::string text = print(specialize(open_kernel(), {{0, 3}, {7, 5}}));
  for (const char* part : {"workgroup_size 3, 6, 1", "f64[5]", "yield 6", "add 3, 6"})
    EXPECT_THAT(text, testing::HasSubstr(part));
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("specialization|preamble")));
}

TEST(Specialize, RefusesWhatIsPastALimit) {
  const auto with = [](std::uint32_t id, Bits bits) { return [=] { specialize(open_kernel(), {{id, bits}}); }; };
  EXPECT_THAT(with(0, 0), fails_with(ErrorKind::BadInput, "0 x 0 x 1"));
  EXPECT_THAT(with(0, 23), fails_with(ErrorKind::BadInput, "23 x 46 x 1"));
  EXPECT_THAT(with(0, 0x80000001), fails_with(ErrorKind::BadInput, "1 to 1024"));
  EXPECT_NO_THROW(with(1, 24576)());
  EXPECT_THAT(with(1, 24577), fails_with(ErrorKind::BadInput, "98308 bytes of workgroup memory"));
  EXPECT_THAT(with(7, 0xffffffff), fails_with(ErrorKind::BadInput, "bytes of private memory"));
}

}  // namespace
}  // namespace samebits::ir
