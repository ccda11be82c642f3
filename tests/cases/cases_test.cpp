// Each case in this folder gives its expected bits, and each benchmark kernel the reference's, on every device.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "cases/hostile_float_modes.hpp"
#include "fixtures/devices.hpp"

namespace samebits {
namespace {

using fixtures::Configuration;
using Words = std::vector<std::uint32_t>;

/// Binding 0 is the input, and binding 1 the output.
struct Workload {
  std::filesystem::path kernel;
  Extent groups = {};
  Words input;
  std::size_t output_bytes = 0;

  [[nodiscard]] Arguments run(const Device& device) const {
    const Program program = device.compile(Kernel::from_file(kernel));
    Arguments arguments(program);
    arguments.bind("0", device.upload(input)).bind("1", device.allocate(output_bytes));
    program.dispatch(groups, arguments);
    return arguments;
  }
};

void expect_output(const Arguments& arguments, const Words& expected) {
  const Words actual = arguments.buffer_at(1).value().read<std::uint32_t>();
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0, shown = 0; i < actual.size() && shown < 8; ++i) {
    if (actual[i] == expected[i]) continue;
    ADD_FAILURE() << fmt::format("word {} is {:08x}, not {:08x}", i, actual[i], expected[i]);
    ++shown;
  }
}

std::filesystem::path folder(const char* name) { return fixtures::source_folder() / name; }

std::set<std::string> kernels_in(const char* name) {
  std::set<std::string> kernels;
  for (const auto& entry : std::filesystem::directory_iterator(folder(name)))
    if (entry.path().extension() == ".comp") kernels.insert(entry.path().stem());
  return kernels;
}

class KernelOnDevice : public fixtures::DeviceTest,
                       public testing::WithParamInterface<std::tuple<std::string, Configuration>> {
 public:
  static std::string label(const testing::TestParamInfo<ParamType>& test) {
    return std::get<0>(test.param) + "_" + std::get<1>(test.param).label;
  }

 protected:
  void SetUp() override { open(std::get<1>(GetParam())); }
  static const std::string& kernel_name() { return std::get<0>(GetParam()); }

  /// With no cache, so that the compilers too run under the changed modes.
  void expect_under_hostile_modes(const Workload& workload, const Words& expected, int rounding) {
    const fixtures::ScopedVariable no_cache("SAMEBITS_CACHE", "off");
    const fixtures::HostileFloatModes modes(rounding);
    expect_output(workload.run(Device::open(device().info().name)), expected);
    EXPECT_TRUE(modes.are_still_set());
  }
};

class Case : public KernelOnDevice {
 protected:
  static Words words(const nlohmann::json& hex) {
    Words words;
    for (const auto& word : hex) words.push_back(std::stoul(word.get<std::string>(), nullptr, 16));
    return words;
  }

  const std::filesystem::path stem = folder("tests/cases") / kernel_name();
  const nlohmann::json data = nlohmann::json::parse(fixtures::read_file(stem.string() + ".json"));
  const Words expected = words(data.at("expected"));
  const Workload workload = {stem.string() + ".comp", data.at("groups"), words(data.at("input")), 4 * expected.size()};
};

TEST_P(Case, GivesItsExpectedBits) { expect_output(workload.run(device()), expected); }

INSTANTIATE_TEST_SUITE_P(, Case,
                         testing::Combine(testing::ValuesIn(kernels_in("tests/cases")),
                                          testing::ValuesIn(fixtures::each_code_path())),
                         Case::label);

using CaseUnderHostModes = Case;

TEST_P(CaseUnderHostModes, GivesItsExpectedBits) {
  for (const int rounding : {FE_UPWARD, FE_TOWARDZERO}) expect_under_hostile_modes(workload, expected, rounding);
}

INSTANTIATE_TEST_SUITE_P(, CaseUnderHostModes,
                         testing::Combine(testing::ValuesIn(kernels_in("tests/cases")),
                                          testing::ValuesIn(fixtures::each_device())),
                         Case::label);

class BenchmarkKernel : public KernelOnDevice {
 protected:
  /// At its `test` size, on floats that are uniform in [0, 1).
  static Workload load() {
    const std::filesystem::path kernels = folder("bench/kernels");
    const auto size = nlohmann::json::parse(fixtures::read_file(kernels / "sizes.json")).at(kernel_name()).at("test");
    Words input(size.at("input_words").get<std::size_t>());
    std::mt19937 random(1);
    for (std::uint32_t& word : input) word = std::bit_cast<std::uint32_t>(static_cast<float>(random() >> 8) * 0x1p-24F);
    return {kernels / (kernel_name() + ".comp"), size.at("groups"), input, size.at("output_bytes")};
  }
};

TEST_P(BenchmarkKernel, GivesTheDigestOfTheReference) {
  const Workload workload = load();
  const Arguments reference = workload.run(Device::open("reference"));
  const Words expected = reference.buffer_at(1).value().read<std::uint32_t>();
  ASSERT_THAT(expected, testing::Contains(testing::Ne(0)));

  // First, so that worker threads are born under these modes.
  expect_under_hostile_modes(workload, expected, FE_DOWNWARD);
  for (const std::uint32_t threads : {0, 1, 2, 7}) {
    SCOPED_TRACE(fmt::format("{} threads", threads));
    const Arguments actual = workload.run(Device::open(device().info().name, {.threads = threads}));
    expect_output(actual, expected);
    EXPECT_EQ(actual.digest().hex(), reference.digest().hex());
    if (device().info().name != "cpu") break;
  }
}

INSTANTIATE_TEST_SUITE_P(, BenchmarkKernel,
                         testing::Combine(testing::ValuesIn(kernels_in("bench/kernels")),
                                          testing::ValuesIn(fixtures::each_code_path())),
                         Case::label);

}  // namespace
}  // namespace samebits
