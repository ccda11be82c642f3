// Built-in inputs and subgroup operations, in a workgroup whose second subgroup is short.
#include "frontend/shader.hpp"

namespace samebits::frontend {
namespace {

constexpr std::uint32_t invocations = 40;

std::vector<Words> run_lanes(const std::string& body, const Job& job = {}) {
  std::string text = "#extension GL_ARB_shader_ballot : require\n#extension GL_ARB_shader_group_vote : require\n";
  for (const char* part : {"vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"})
    text += fmt::format("#extension GL_KHR_shader_subgroup_{} : require\n", part);
  return run_all(
      glsl(text + "layout(local_size_x = 5, local_size_y = 4, local_size_z = 2) in; void main() {" + body + "}"), {},
      job);
}

/// What one invocation can see of its subgroup when every third one, from the first, has left.
struct View {
  std::uint32_t me;
  std::uint32_t lane = me % 32;

  /// What the tests share between lanes: the invocation's index plus 100. Zero for a lane that is not active.
  [[nodiscard]] std::uint32_t at(std::uint32_t other) const {
    const std::uint32_t index = me - lane + other;
    return other < 32 && index < invocations && index % 3 != 0 ? index + 100 : 0;
  }
  [[nodiscard]] std::uint32_t sum(std::uint32_t from, std::uint32_t to) const {
    return from < to ? at(from) + sum(from + 1, to) : 0;
  }
  [[nodiscard]] std::uint32_t active() const {
    std::uint32_t mask = 0;
    for (std::uint32_t other = 0; other < 32; ++other) mask |= (at(other) != 0 ? 1U : 0) << other;
    return mask;
  }
  [[nodiscard]] std::uint32_t first() const { return std::countr_zero(active()); }
};

void expect_lanes(const std::string& body, const std::function<Words(View)>& expected) {
  const auto results = run_lanes("if (me % 3u == 0u) return; uint x = me + 100u;" + body);
  for (std::uint32_t me = 0; me < invocations; ++me)
    EXPECT_EQ(results[me], me % 3 == 0 ? Words{} : expected({me})) << me;
}

TEST(BuiltIns, TellEachInvocationItsPlace) {
  expect_lanes(R"(put(gl_GlobalInvocationID.y); put(gl_LocalInvocationID[me % 4u]); put(gl_NumWorkGroups.z);
                  put(gl_NumSubgroups); put(gl_SubgroupID); put(gl_SubgroupEqMask.x); put(gl_SubgroupLtMask.x);
                  put(gl_SubgroupLeMask.x); put(gl_SubgroupGtMask.x); put(gl_SubgroupGeMask.x); put(gl_SubgroupGeMask.y);)",
               [](View v) {
                 const std::int64_t own = std::int64_t{1} << v.lane;
                 const std::uint32_t along = std::array{v.me % 5, v.me / 5 % 4, v.me / 20, 0U}[v.me % 4];
                 return ints({v.me / 5 % 4, along, 1, 2, v.me / 32, own, own - 1, 2 * own - 1, -2 * own, -own, 0});
               });
}

TEST(Subgroups, VotesCountOnlyActiveLanes) {
  expect_lanes(
      R"(put(subgroupElect()); put(subgroupAll(me % 3u != 0u)); put(subgroupAll(me != 34u)); put(subgroupAny(me == 4u));
                  put(subgroupAllEqual(vec2(1.0, me == 5u ? -0.0 : 0.0))); put(subgroupAllEqual(me / 33u));
                  put(anyInvocationARB(me == 3u)); put(allInvocationsARB(me > 0u)); put(allInvocationsEqualARB(me < 9u));)",
      [](View v) { return ints({v.lane == v.first(), 1, v.me < 32, v.me < 32, 1, v.me < 32, 0, 1, v.me >= 32}); });
}

TEST(Subgroups, BallotsAreCountedAndSearched) {
  expect_lanes(R"(uvec4 b = subgroupBallot(true); put(b.x); put(uint(ballotARB(true))); b.y = ~0u;
                  put(subgroupBallotBitCount(b)); put(subgroupBallotInclusiveBitCount(b)); put(subgroupBallotExclusiveBitCount(b));
                  put(subgroupBallotFindLSB(b)); put(subgroupBallotFindMSB(b)); put(subgroupBallotBitExtract(b, me + 1u));
                  put(subgroupInverseBallot(uvec4(0x24u)));)",
               [](View v) {
                 const std::uint32_t mask = v.active();
                 const int below = std::popcount(mask & ((1U << v.lane) - 1));
                 return ints({mask, mask, std::popcount(mask), below + 1, below, v.first(), 31 - std::countl_zero(mask),
                              v.at(v.me + 1) != 0, v.lane == 2 || v.lane == 5});
               });
}

TEST(Subgroups, ShufflesReadZeroFromAbsentLanes) {
  expect_lanes(R"(put(subgroupBroadcastFirst(x)); put(subgroupBroadcast(x, 2u)); put(subgroupShuffle(x, 40u - me));
                  put(subgroupShuffleXor(x, 5u)); put(subgroupShuffleUp(x, 2u)); put(subgroupShuffleDown(x, 2u));
                  put(subgroupShuffleDown(x, ~0u)); put(subgroupQuadBroadcast(x, 2u)); put(subgroupQuadSwapHorizontal(x));
                  put(subgroupQuadSwapVertical(x)); put(subgroupQuadSwapDiagonal(x));
                  put(readInvocationARB(x, 5u)); put(readFirstInvocationARB(x));)",
               [](View v) {
                 return Words{v.at(v.first()),  v.at(2), v.at(40 - v.me),          v.at(v.lane ^ 5), v.at(v.lane - 2),
                              v.at(v.lane + 2), 0,       v.at(v.lane / 4 * 4 + 2), v.at(v.lane ^ 1), v.at(v.lane ^ 2),
                              v.at(v.lane ^ 3), v.at(5), v.at(v.first())};
               });
}

TEST(Subgroups, ReductionsAndScansSkipAbsentLanes) {
  expect_lanes(
      R"(put(subgroupAdd(x)); put(subgroupInclusiveAdd(x)); put(subgroupExclusiveAdd(x)); put(subgroupClusteredAdd(x, 4u));
                  put(subgroupExclusiveAdd(float(x))); put(subgroupExclusiveMin(float(x))); put(subgroupExclusiveMax(-int(x)));
                  put(subgroupXor(true));)",
      [](View v) {
        const bool is_first = v.lane == v.first();
        const std::int64_t least = v.at(v.first());
        const std::uint32_t quad = v.lane / 4 * 4;
        return ints({v.sum(0, 32), v.sum(0, v.lane + 1), v.sum(0, v.lane), v.sum(quad, quad + 4),
                     bits(static_cast<float>(v.sum(0, v.lane))),
                     is_first ? 0x7f800000 : bits(static_cast<float>(least)), is_first ? INT32_MIN : -least,
                     std::popcount(v.active()) % 2});
      });
}

TEST(Subgroups, LanesOfOneCaseRunTogether) {
  const auto results = run_lanes(R"(
    switch (int(me)) { case 1: case 3: put(subgroupBallot(true).x); case 4: put(subgroupBallot(true).x); break; }
    put(subgroupBallot(true).x);)");
  EXPECT_THAT(results[3], ElementsAre(0b01010, 0b11010, 0xffffffff));
}

TEST(Subgroups, QuadsVoteAmongTheirActiveLanes) {
  // The assembler does not know OpGroupNonUniformQuadAllKHR and QuadAnyKHR, so they start as copies.
  for (const std::uint32_t opcode : {5110, 5111}) {
    Words module = assembly(
        1, 1,
        "%t = OpINotEqual %bool %in0 %c0  %q = OpCopyObject %bool %t  %r = OpSelect %uint %q %c1 %c0  OpStore %out0 %r",
        "", "", "OpCapability !5087");
    std::ranges::replace(module, 4U << 16 | 83, 4U << 16 | opcode);
    EXPECT_THAT(run(module, {0}), ElementsAre(0));
    EXPECT_THAT(run(module, {1}), ElementsAre(1));
    EXPECT_TRUE(ir::any_instruction(import_kernel(module, "quad.spv").body, [&](const ir::Instruction& vote) {
      return vote.op == ir::Op::Reduce && vote.attributes.number == 4 &&
             vote.attributes.combine == (opcode == 5110 ? ir::Op::And : ir::Op::Or);
    }));
  }
}

TEST(Subgroups, RotationAndSpecializedClusters) {
  const Words module = assemble(R"(
    OpCapability Shader  OpCapability GroupNonUniformRotateKHR  OpCapability GroupNonUniformClustered
    OpExtension "SPV_KHR_subgroup_rotate"  OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %dst  OpExecutionModeId %main LocalSizeId %c32 %c1 %c1
    OpDecorate %index BuiltIn LocalInvocationIndex  OpDecorate %size SpecId 0
    OpDecorate %rows ArrayStride 4096  OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0
    OpDecorate %src DescriptorSet 0  OpDecorate %src Binding 0  OpDecorate %dst DescriptorSet 0  OpDecorate %dst Binding 1
    %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %uvec4 = OpTypeVector %uint 4
    %rows = OpTypeRuntimeArray %uvec4  %block = OpTypeStruct %rows  %buffer = OpTypePointer StorageBuffer %block
    %row = OpTypePointer StorageBuffer %uvec4  %input = OpTypePointer Input %uint
    %src = OpVariable %buffer StorageBuffer  %dst = OpVariable %buffer StorageBuffer  %index = OpVariable %input Input
    %c0 = OpConstant %uint 0  %c1 = OpConstant %uint 1  %c3 = OpConstant %uint 3  %c4 = OpConstant %uint 4
    %c32 = OpConstant %uint 32  %size = OpSpecConstant %uint 2
    %main = OpFunction %void None %action  %entry = OpLabel
    %me = OpLoad %uint %index
    %a = OpGroupNonUniformRotateKHR %uint %c3 %me %c3
    %b = OpGroupNonUniformRotateKHR %uint %c3 %me %c3 %c4
    %c = OpGroupNonUniformIAdd %uint %c3 ClusteredReduce %me %size
    %all = OpCompositeConstruct %uvec4 %c3 %a %b %c
    %own = OpAccessChain %row %dst %c0 %me  OpStore %own %all  OpReturn  OpFunctionEnd)");
  EXPECT_THAT(run_all(module)[30], ElementsAre(1, 29, 61));
  EXPECT_THAT(run_all(module, {}, {.specializations = {{0, 8}}})[4], ElementsAre(7, 7, 28));
}

}  // namespace
}  // namespace samebits::frontend
