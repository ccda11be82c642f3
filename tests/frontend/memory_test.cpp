// Layouts, bounds, whole-array values, constant tables, specialization, atomics and reflection.
#include <numeric>

#include "frontend/shader.hpp"

namespace samebits::frontend {
namespace {

/// Word k holds k, so a load tells where it came from.
Extra counting(std::size_t words) {
  Extra extra{Words(words)};
  std::iota(extra.words.begin(), extra.words.end(), 0);
  return extra;
}

std::vector<ir::Instruction> instructions(const ir::Kernel& kernel, ir::Op op, std::optional<std::size_t> memory = {}) {
  std::vector<ir::Instruction> found;
  ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
    if (instruction.op == op && (!memory || ir::index(instruction.attributes.memory) == memory))
      found.push_back(instruction);
  });
  return found;
}

TEST(Buffers, EachLayoutPutsMembersWhereItsRulesSay) {
  const auto words_read = [](const std::string& layout) {
    Extra data = counting(100);
    return run(
        glsl("layout(binding = 2, " + layout + R"() buffer B { uint a; uvec3 v; uint list[2]; mat2x3 m; uint rest[]; };
      void main() { put(v.y); put(list[u(0)]); put(m[u(0)]); put(m[0][u(0)]); put(rest[u(0)]); put(rest.length()); })"),
        {1}, {.bindings = {&data}});
  };
  EXPECT_THAT(words_read("std140"), ElementsAre(5, 12, 20, 21, 22, 17, 28, 19));
  EXPECT_THAT(words_read("std430"), ElementsAre(5, 8, 16, 17, 18, 13, 21, 80));
  EXPECT_THAT(words_read("scalar"), ElementsAre(2, 5, 9, 10, 11, 7, 13, 88));
  EXPECT_THAT(words_read("std430, row_major"), ElementsAre(5, 8, 11, 13, 15, 12, 17, 84));
}

TEST(Buffers, NarrowTypesAliasOneBinding) {
  Extra data{{0x3c000201, 0}};
  EXPECT_THAT(run(glsl(R"(
    layout(binding = 2) readonly buffer Bytes { uint8_t bytes[]; };
    layout(binding = 2) buffer Halves { float16_t halves[]; };
    void main() { put(uint(bytes[1])); halves[2] = -halves[1]; put(uint(bytes[5])); })"),
                  {}, {.bindings = {&data}}),
              ElementsAre(2, 0xbc));
  EXPECT_THAT(data.words, ElementsAre(0x3c000201, 0xbc00));
}

TEST(Buffers, NoIndexWrapsBackInside) {
  const Words module = glsl(R"(
    struct Row { uvec4 v[3]; uint8_t b[3][3]; };
    layout(binding = 2) readonly buffer B { Row rows[]; };
    void main() { put(rows[u(0)].v[i(1)].y); put(uint(rows[u(0)].b[i(1)][u(2)])); })");
  Extra data = counting(64);
  const auto read = [&](const Words& indices) { return run(module, indices, {.bindings = {&data}}); };
  EXPECT_THAT(read({1, 2, 2}), ElementsAre(25, 30));
  EXPECT_THAT(read({0, 4, 4}), ElementsAre(17, 16));  // Past its array, yet inside the binding.
  EXPECT_THAT(read({0x40000001, 0, 0}), ElementsAre(0, 0));
  EXPECT_THAT(read(ints({1, -1, 3})), ElementsAre(0, 0));
  EXPECT_THAT(read({1, 0, 0xfffffffc}), ElementsAre(17, 0));
}

TEST(Buffers, ASixtyFourBitIndexIsNotTruncated) {
  const Words module = assembly(2, 1, R"(
    %pair = OpCompositeConstruct %uvec2 %in0 %in1  %wide = OpBitcast %ulong %pair
    %p = OpAccessChain %word %src %c0 %wide  %x = OpLoad %uint %p  OpStore %out0 %x)",
                                "%ulong = OpTypeInt 64 0  %uvec2 = OpTypeVector %uint 2", "", "OpCapability Int64");
  EXPECT_THAT(run(module, {2, 0, 77}), ElementsAre(77));
  EXPECT_THAT(run(module, {2, 1, 77}), ElementsAre(0));
}

TEST(Buffers, AVectorIsOneRunOfAccesses) {
  const ir::Kernel kernel = import_kernel(glsl(R"(
    layout(binding = 2) buffer B { vec4 grid[][3]; };
    void main() { put(grid[u(0)][u(1)]); })"),
                                          "test.spv");
  const auto loads = instructions(kernel, ir::Op::Load, 2);
  ASSERT_EQ(loads.size(), 4);
  for (std::uint32_t k = 0; k < 4; ++k) {
    EXPECT_EQ(loads[k].operands, loads[0].operands);
    EXPECT_EQ(loads[k].attributes.stride, 16);
    EXPECT_EQ(loads[k].attributes.offset, 4 * k);
  }
}

TEST(Arrays, EachIndexIsCheckedAgainstItsOwnLength) {
  for (const std::string space : {"", "shared"}) {
    const Words module = glsl("struct S { uvec2 v[2]; bool seen; };" + space + R"( S s[2];
      void main() {
        s[u(0)].v[u(1)][u(2)] = 7u; s[u(0)].seen = true; put(s[u(0)].v[u(1)][u(2)]);
        uint sum; for (int k = 0; k < 8; ++k) sum += s[k / 4].v[k / 2 % 2][k % 2] << k;
        put(sum); put(s[1].seen); })");
    EXPECT_THAT(run(module, {1, 0, 1}), ElementsAre(7, 7 << 5, 1));
    EXPECT_THAT(run(module, {0, 2, 0}), ElementsAre(0, 0, 0));
    EXPECT_THAT(run(module, {0, 0, 2}), ElementsAre(0, 0, 0));
    EXPECT_THAT(run(module, {0x40000001, 0, 0}), ElementsAre(0, 0, 0));
  }
}

TEST(Vectors, DynamicComponentsOutsideAreZero) {
  const Words module = assembly(1, 2, R"(
    %v = OpCompositeConstruct %uvec2 %c5 %c6
    %w = OpVectorInsertDynamic %uvec2 %v %c9 %in0
    %x = OpVectorExtractDynamic %uint %v %in0  OpStore %out0 %x
    %y = OpCompositeExtract %uint %w 1         OpStore %out1 %y)",
                                "%uvec2 = OpTypeVector %uint 2");
  EXPECT_THAT(run(module, {1}), ElementsAre(6, 9));
  EXPECT_THAT(run(module, {3}), ElementsAre(0, 6));
}

TEST(Arrays, LargeValuesAreSnapshots) {
  const Words module = glsl(R"(
    struct Big { uint n; uint list[100]; };
    layout(binding = 2, std140) buffer B { Big kept; };
    Big pick(const Big a, Big b, bool first) { kept.list[1] = 55u; b.n += 1u; if (first) return a; return b; }
    void main() {
      Big other = Big(9u, kept.list);
      other.list[1] += 1u;
      Big chosen = pick(kept, other, u(0) != 0u);
      put(chosen.n); put(chosen.list[1]); put(other.n); put((u(0) != 0u ? other : chosen).n);
      kept = chosen; put(kept.list[99]); })");
  for (const Words& form : {module, optimized(module)}) {
    Extra data = counting(404);
    EXPECT_THAT(run(form, {1}, {.bindings = {&data}}), ElementsAre(0, 8, 9, 9, 400));
    EXPECT_THAT(run(form, {0}, {.bindings = {&data}}), ElementsAre(10, 9, 9, 10, 400));
  }
}

TEST(Structs, OfDifferentLayoutsCanBeChosenBetween) {
  const Words module = glsl(R"(
    struct S { uint n; uvec2 v; };
    layout(binding = 2) buffer B { S kept[]; };
    layout(binding = 3) uniform U { S given; };
    void main() { S own = S(7u, uvec2(8u)); put((u(0) != 0u ? own : kept[u(1)]).v.y); put((u(0) != 0u ? own : given).v.x); })");
  Extra data = counting(8);
  Extra more = counting(4);
  EXPECT_THAT(run(module, {1, 1}, {.bindings = {&data, &more}}), ElementsAre(8, 8));
  EXPECT_THAT(run(module, {0, 1}, {.bindings = {&data, &more}}), ElementsAre(7, 2));
}

TEST(Arrays, PastTheLimitAreRefusedWithTheirLine) {
  EXPECT_THAT(refusal(glsl("shared float a[65536][65536];\nvoid main() { a[0][0] = 1.0; }")),
              HasSubstr("test.comp:2: 'a' needs at least 262144 bytes of workgroup memory"));
  const Words sized = glsl("layout(constant_id = 0) const uint N = 1; uint a[N][N]; void main() { put(a[0][0]); }");
  EXPECT_THAT(refusal([&] { run(sized, {}, {.specializations = {{0, 65536}}}); }),
              HasSubstr("bytes of private memory"));
}

TEST(Tables, ConstantArraysTakeNoStores) {
  std::string list = "0u";
  for (int k = 1; k < 500; ++k) list += fmt::format(", {}u", k * k);
  const Words module = glsl("const uint squares[500] = uint[](" + list + "); uint copy[500] = uint[](" + list + R"();
    void main() { put(squares[u(0)]); put(squares[u(1)]); put(copy[u(0)]); })");
  EXPECT_THAT(run(module, {499, 500}), ElementsAre(249001, 0, 249001));
  const ir::Kernel kernel = import_kernel(module, "test.spv");
  EXPECT_EQ(std::ranges::count(kernel.memories, ir::Space::Constant, &ir::Memory::space), 1);
  EXPECT_LT(instructions(kernel, ir::Op::Store).size(), 30);
  EXPECT_TRUE(instructions(kernel, ir::Op::Loop).empty());
}

TEST(Tables, AreZeroUntilAssignedAndNotTablesOnceChanged) {
  const Words module = glsl(R"(
    void spoil(inout uint list[2]) { list[1] = 8u; }
    void late(bool assigns) { uint t[2]; put(t[1]); if (assigns) t = uint[](3u, 4u); put(t[1]); }
    void main() {
      for (int k = 0; k < 2; ++k) late(k == 0);
      uint a[2] = uint[](3u, 4u); a[u(0)] = 5u; put(a[1]);
      uint b[2] = uint[](3u, 4u); spoil(b); put(b[1]); })");
  EXPECT_THAT(run(module, {1}), ElementsAre(0, 4, 0, 0, 5, 8));
}

TEST(Specialization, SizesLengthsAndExpressionsFollowTheChoice) {
  const Words module = glsl(R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const uint ROWS = 2;
    layout(constant_id = 2) const int COLUMNS = 3;
    layout(constant_id = 3) const bool FLIP = false;
    layout(constant_id = 4) const float SCALE = 1.5;
    const ivec2 SHAPE = ivec2(ROWS, COLUMNS) * (FLIP ? -1 : 1);
    void fill(inout uvec2 grid[ROWS][COLUMNS]) {
      for (uint r = 0; r < ROWS; ++r) for (uint c = 0; c <= COLUMNS; ++c) grid[r][c].y += 10 * r + c + 1;
    }
    void main() {
      uvec2 grid[ROWS][COLUMNS]; fill(grid); fill(grid);
      put(grid[1][0].y); put(grid[u(0)][u(1)].y); put(SHAPE.y); put(SCALE); put(gl_WorkGroupSize.x); })");
  EXPECT_THAT(run_all(module, {2, 4}), ElementsAre(ints({22, 0, 3, bits(1.5), 1})));
  const auto chosen = run_all(module, {2, 4}, {.specializations = {{0, 7}, {1, 3}, {2, 5}, {3, 1}, {4, bits(4)}}});
  EXPECT_EQ(chosen, std::vector(7, ints({22, 50, -5, bits(4), 7})));
}

TEST(Atomics, EachReturnsTheOldValue) {
  Extra data{{5, bits(1.5), 0xffffffff, 0}};
  EXPECT_EQ(run(glsl(R"(
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_int64 : require
    layout(binding = 2) buffer B { int n; float x; uint64_t wide; };
    shared uint s;
    void main() {
      put(atomicMin(n, -3)); put(atomicMax(n, 2)); put(atomicCompSwap(n, 7, 8)); put(atomicCompSwap(n, 2, 12));
      put(atomicAnd(n, 6)); put(atomicOr(n, 1)); put(atomicXor(n, 3)); put(atomicExchange(n, 9));
      put(atomicAdd(x, 2.0)); put(atomicLoad(x, gl_ScopeDevice, 0, 0)); atomicAdd(wide, 1ul);
      atomicStore(s, 4u, gl_ScopeWorkgroup, 0, 0); put(atomicMax(s, ~0u)); put(s);
      put(atomicLoad(src[0], gl_ScopeDevice, 0, 0)); })"),
                {6}, {.bindings = {&data}}),
            ints({5, -3, 2, 2, 12, 4, 5, 6, bits(1.5), bits(3.5), 4, -1, 6}));
  EXPECT_THAT(data.words, ElementsAre(9, bits(3.5), 0, 1));
  EXPECT_THAT(run(assembly(0, 2, R"(
    %a = OpAtomicIIncrement %uint %out0 %c1 %c0  %b = OpAtomicISub %uint %out0 %c1 %c0 %c5
    %c = OpAtomicIDecrement %uint %out1 %c1 %c0)")),
              ElementsAre(0xfffffffc, 0xffffffff));
}

TEST(Atomics, FloatsHaveMinimaAndWorkgroupLoads) {
  EXPECT_EQ(run(glsl(R"(
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_float2 : require
    shared float x; shared double wide;
    void main() {
      atomicMin(x, -0.0); put(atomicLoad(x, gl_ScopeWorkgroup, 0, 0)); atomicMax(x, 3.0); put(atomicExchange(x, 1.0));
      atomicAdd(wide, 2.5lf); put(float(wide)); })")),
            floats({-0.0F, 3, 2.5}));
}

TEST(Arrays, CanBeCopiedAndChangedAsValues) {
  const Words module =
      assembly(1, 4, R"(
    %a = OpCompositeInsert %list %in0 %nothing 70
    %b = OpCompositeInsert %list %c5 %a 70
         OpStore %first %a
         OpCopyMemory %second %first
         OpStore %first %b
    %p = OpAccessChain %item %second %in0   OpCopyMemory %out0 %p
    %x = OpCompositeExtract %uint %b 70     OpStore %out1 %x
    %y = OpCompositeExtract %uint %b 3      OpStore %out2 %y
                                            OpCopyMemory %out3 %seven)",
               R"(%c80 = OpConstant %uint 80  %list = OpTypeArray %uint %c80  %nothing = OpConstantNull %list
    %own = OpTypePointer Private %list  %item = OpTypePointer Private %uint
    %first = OpVariable %own Private  %second = OpVariable %own Private  %seven = OpVariable %item Private %c7)",
               "", "", "%first %second %seven");
  EXPECT_THAT(run(module, {70}), ElementsAre(70, 5, 0, 7));
}

TEST(Barriers, OnlyWideScopesOnBuffersMakeFences) {
  const auto count = [](const std::string& call, ir::Op op) {
    const Words module = glsl(
        "#extension GL_KHR_memory_scope_semantics : require\n#extension GL_KHR_shader_subgroup_basic : require\n"
        "void main() {" +
        call + "; }");
    return instructions(import_kernel(module, "test.spv"), op).size();
  };
  EXPECT_EQ(count("barrier()", ir::Op::Barrier), 1);
  EXPECT_EQ(count("subgroupBarrier()", ir::Op::SubgroupBarrier), 1);
  EXPECT_EQ(count("barrier(); memoryBarrierShared(); groupMemoryBarrier(); atomicAdd(dst[0][1], 1u)", ir::Op::Fence),
            0);
  EXPECT_EQ(count("memoryBarrierBuffer()", ir::Op::Fence), 1);
  EXPECT_EQ(count("atomicAdd(dst[0][1], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease)",
                  ir::Op::Fence),
            2);
}

TEST(Reflection, ListsEveryBindingInOrderWithItsMembers) {
  const ir::Kernel kernel = import_kernel(glsl(R"(
    struct Light { vec3 colour; int power; };
    layout(push_constant) uniform Push { float time; } push;
    layout(set = 1, binding = 0) uniform Scene { layout(row_major) mat2 turn; Light lights[3]; } scene;
    layout(binding = 0) readonly buffer Again { vec4 quads[]; } again;
    void main() {})"),
                                          "test.spv");
  ASSERT_EQ(kernel.memories.size(), 4);
  EXPECT_FALSE(kernel.memories[0].binding.writable);
  std::vector names = kernel.memories[0].binding.aliases;
  names.push_back(kernel.memories[0].name);
  EXPECT_THAT(names, testing::UnorderedElementsAre("Input", "Again", "again"));
  EXPECT_TRUE(kernel.memories[1].binding.writable);

  using ir::Type;
  const ir::Binding scene = {.set = 1,
                             .fixed_bytes = 80,
                             .aliases = {"Scene"},
                             .members = {{"turn", Type::F32, false, 0, {{2, 4}, {2, 16}}},
                                         {"lights.colour", Type::F32, false, 32, {{3, 16}, {3, 4}}},
                                         {"lights.power", Type::I32, true, 44, {{3, 16}}}}};
  EXPECT_EQ(kernel.memories[2].space, ir::Space::Uniform);
  EXPECT_EQ(kernel.memories[2].binding, scene);
  EXPECT_EQ(kernel.memories[3].space, ir::Space::Push);
  EXPECT_EQ(kernel.memories[3].binding.fixed_bytes, 4);
}

}  // namespace
}  // namespace samebits::frontend
