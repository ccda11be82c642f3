// Real drivers give the reference's bits on the operands that decide between the routes of a float operation.
//
// SAMEBITS_FUZZ_FIRST and SAMEBITS_FUZZ_COUNT choose the seeds of the kernels near underflow.
#include <gtest/gtest.h>

#include "fixtures/float_cases.hpp"
#include "fixtures/fuzz_settings.hpp"
#include "fixtures/required_devices.hpp"
#include "ir/text.hpp"
#include "samebits/samebits.hpp"

namespace samebits {
namespace {

std::vector<std::byte> run(const Device& device, const fuzz::Case& example) {
  const Program program = device.compile(Kernel::from_source(ir::print(example.kernel)));
  const Buffer records = device.allocate(example.inputs[0].bytes.size());
  records.write(example.inputs[0].bytes);
  Arguments arguments(program);
  arguments.bind_at(0, records);
  program.dispatch(example.groups, arguments);
  return records.read<std::byte>();
}

class HardFloats : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (std::ranges::none_of(Device::list(), [](const DeviceInfo& info) { return info.name.starts_with(GetParam()); }))
      GTEST_SKIP() << fixtures::excuse(GetParam());
    device_ = Device::open(GetParam());
  }

  void check(const fuzz::Case& example) const {
    EXPECT_EQ(fuzz::first_difference(run(*device_, example), run(reference_, example)), "") << example.kernel.name;
  }

 private:
  const Device reference_ = Device::open("reference");
  std::optional<Device> device_;
};

TEST_P(HardFloats, InSingleOperations) {
  const auto is_wanted = [](ir::Op op, ir::Typing typing) {
    return op == ir::Op::FConvert || typing.operand == ir::Type::F32;
  };
  for (const ir::Kind kind : {ir::Kind::Arithmetic, ir::Kind::Elementary})
    fuzz::for_each_operation(kind, 32, is_wanted, [&](const fuzz::Case& example) { check(example); });
}

TEST_P(HardFloats, NearUnderflow) {
  const std::uint64_t first = fuzz_setting("SAMEBITS_FUZZ_FIRST", 0);
  const std::uint64_t count = fuzz_setting("SAMEBITS_FUZZ_COUNT", 15);
  for (std::uint64_t seed = first; seed < first + count; ++seed) check(fuzz::underflowing_case(seed, 8));
}

TEST_P(HardFloats, ThroughTiles) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) check(fuzz::tiled_case(seed, 8));
}

INSTANTIATE_TEST_SUITE_P(Devices, HardFloats, testing::Values("vulkan", "webgpu"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace samebits
