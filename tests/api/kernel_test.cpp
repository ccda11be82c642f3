// Reading, reflecting and emitting a kernel.
#include "fixtures/devices.hpp"

namespace samebits {
namespace {

using fixtures::IsRefused;
using testing::HasSubstr;

/// The word that a kernel with one binding writes.
std::uint32_t result_of(const Kernel& kernel) {
  const Device device = Device::open("reference");
  const Program program = device.compile(kernel);
  const Buffer out = device.allocate(4);
  Arguments arguments(program);
  program.dispatch({1, 1, 1}, arguments.bind_at(0, out));
  return out.read<std::uint32_t>().at(0);
}

std::string shader(const std::string& declarations, const std::string& body) {
  return "#version 450\n" + declarations + "\nlayout(binding = 0) buffer Out { uint result; };\nvoid main() { " + body +
         " }\n";
}

constexpr std::string_view many_bindings = R"(#version 450
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0) readonly buffer Points { vec3 points[]; } cloud;
layout(binding = 2, rg16f) uniform image2D picture;
layout(set = 1, binding = 2) buffer Spare { int spare; };
layout(set = 1, binding = 5) uniform Camera { mat2 turn; };
layout(push_constant) uniform Push { int shift; } push;
void main() { imageStore(picture, ivec2(push.shift), vec4(turn * cloud.points[0].xy, 0, 0)); }
)";

TEST(Kernel, ReflectsItsBindings) {
  const Kernel kernel = Kernel::from_source(many_bindings);
  EXPECT_EQ(kernel.workgroup_size(), (Extent{8, 2, 1}));
  const std::span<const Binding> bindings = kernel.bindings();
  ASSERT_EQ(bindings.size(), 5);

  EXPECT_TRUE(bindings[0].used && !bindings[0].writable);
  const Member& points = bindings[0].members.at(0);
  EXPECT_EQ(points.type, ScalarType::F32);
  EXPECT_THAT(points.dimensions, testing::ElementsAre(testing::FieldsAre(0, 16), testing::FieldsAre(3, 4)));
  EXPECT_THAT(bindings[1].formats, testing::ElementsAre(TexelFormat{"rg16f", ScalarType::F16, 2, false}));
  EXPECT_FALSE(bindings[2].used);
  EXPECT_EQ(bindings[3].kind, BindingKind::Uniform);
  EXPECT_EQ(bindings[4].kind, BindingKind::Push);
  EXPECT_EQ(bindings[4].members.at(0).type, ScalarType::I32);
}

TEST(Kernel, FindsASlotByNumberOrByAnyName) {
  const Kernel kernel = Kernel::from_source(many_bindings);
  for (const char* slot : {"0", "0.0", "cloud", "Points", "points"}) EXPECT_EQ(kernel.find(slot), 0) << slot;
  EXPECT_EQ(kernel.find("2"), 1);
  EXPECT_EQ(kernel.find("1.2"), 2);
  EXPECT_EQ(kernel.find("5"), 3);
  EXPECT_EQ(kernel.find("push"), 4);
  for (const char* slot : {"1", "", "0.5", "nothing"})
    EXPECT_THAT([&] { return kernel.find(slot); }, IsRefused("has no binding", "binding 2 (picture)"));
}

TEST(Kernel, TakesSpecializationsByIdOrName) {
  const std::string source = shader("layout(constant_id = 3) const int steps = 5;", "result = steps;");
  const auto with = [&](std::map<std::string, Number> values) {
    return Kernel::from_source(source, {.specializations = std::move(values)});
  };
  EXPECT_EQ(result_of(with({})), 5);
  EXPECT_EQ(result_of(with({{"3", 7}})), 7);
  EXPECT_EQ(result_of(with({{"steps", -1}})), 0xffffffff);
  EXPECT_THAT([&] { with({{"4", 1}}); }, IsRefused("no specialization constant '4'", "3 (steps)"));
  EXPECT_THAT([&] { with({{"3", 0.5}}); }, IsRefused("3 (steps)", "does not fit"));
  EXPECT_THAT([&] { with({{"3", 1}, {"steps", 2}}); }, IsRefused("both by id and by name"));

  const std::string text = with({{"steps", 9}}).emit(Target::Ir);
  EXPECT_EQ(result_of(Kernel::from_source(text)), 9);
  EXPECT_EQ(result_of(Kernel::from_source(text, {.specializations = {{"steps", 11}}})), 11);
}

TEST(Kernel, FlushesSubnormalsOnRequestAndSaysSoInItsText) {
  const std::string source = shader("", "result = floatBitsToUint(uintBitsToFloat(result + 1) * 2.0);");
  const Kernel flushing = Kernel::from_source(source, {.denormals = Denormals::Flush});
  EXPECT_EQ(result_of(Kernel::from_source(source)), 2);
  EXPECT_EQ(result_of(flushing), 0);
  EXPECT_EQ(result_of(Kernel::from_source(flushing.emit(Target::Ir))), 0);
}

TEST(Kernel, WarnsOfEachAtomicThatDependsOnOrder) {
  for (const char* body : {"atomicAdd(result, 1);", "uint unread = atomicMax(result, 1);"})
    EXPECT_TRUE(Kernel::from_source(shader("", body)).reproducible()) << body;

  const Kernel kernel = Kernel::from_source(shader("", "\natomicExchange(result, 1);"), {}, "swap.comp");
  EXPECT_FALSE(kernel.reproducible());
  ASSERT_EQ(kernel.warnings().size(), 1);
  EXPECT_EQ(kernel.warnings()[0].location.text(), "swap.comp:5");
}

TEST(Kernel, EmitsCudaWithItsSpecializationsFixed) {
  const std::string source = shader("layout(constant_id = 0) const uint n = 1;", "result = n;");
  const std::string text = Kernel::from_source(source, {.specializations = {{"n", 4321}}}).emit(Target::Cuda);
  EXPECT_THAT(text, testing::AllOf(HasSubstr("__global__"), HasSubstr("4321")));
}

TEST(Kernel, NamesAFileThatItCannotRead) {
  const fixtures::ScratchFolder scratch;
  EXPECT_THAT([&] { Kernel::from_file(scratch.path() / "no.comp"); }, IsRefused("no.comp", "No such file"));
  EXPECT_THAT([&] { Kernel::from_file(scratch.path()); }, IsRefused("Is a directory"));
  EXPECT_THAT([&] { Kernel::from_file(scratch.write("empty.comp", "")); }, IsRefused("empty.comp", "is empty"));
  EXPECT_THAT([&] { Kernel::from_file("/dev/zero"); }, IsRefused("at most 64 MiB"));
}

class CachedGlsl : public testing::Test {
 protected:
  std::uint32_t run(const KernelOptions& options = {}) const { return result_of(Kernel::from_file(file, options)); }

  fixtures::ScratchFolder scratch;
  fixtures::ScopedVariable cache{"SAMEBITS_CACHE", scratch.path() / "cache"};
  std::filesystem::path file = scratch.write(
      "k.comp", shader("#extension GL_GOOGLE_include_directive : require\n#include \"n.glsl\"", "result = N;"));
};

TEST_F(CachedGlsl, FollowsAnIncludeThatIsEditedOrRemoved) {
  const std::filesystem::path include = scratch.write("n.glsl", "#define N 1\n");
  EXPECT_EQ(run(), 1);
  EXPECT_EQ(run(), 1);
  const auto written = std::filesystem::last_write_time(include);
  scratch.write("n.glsl", "#define N 2\n");
  std::filesystem::last_write_time(include, written);
  EXPECT_EQ(run(), 2);
  std::filesystem::remove(include);
  EXPECT_THAT([&] { run(); }, IsRefused("n.glsl"));
}

TEST_F(CachedGlsl, FollowsAnIncludeThatAppearsEarlierInTheSearch) {
  const KernelOptions options = {.include_directories = {scratch.write("far/n.glsl", "#define N 1\n").parent_path()}};
  EXPECT_EQ(run(options), 1);
  scratch.write("n.glsl", "#define N 2\n");
  EXPECT_EQ(run(options), 2);
}

TEST_F(CachedGlsl, FollowsItsOptions) {
  scratch.write("a/n.glsl", "#define N (M + 10)\n");
  scratch.write("b/n.glsl", "#define N (M + 20)\n");
  EXPECT_EQ(run({.defines = {{"M", "1"}}, .include_directories = {scratch.path() / "a"}}), 11);
  EXPECT_EQ(run({.defines = {{"M", "2"}}, .include_directories = {scratch.path() / "a"}}), 12);
  EXPECT_EQ(run({.defines = {{"M", "2"}}, .include_directories = {scratch.path() / "b"}}), 22);
}

}  // namespace
}  // namespace samebits
