// The routes of each profile, as machine code: the cpu back end stands in for a device that has no more than that.
//
// SAMEBITS_FUZZ_FIRST and SAMEBITS_FUZZ_COUNT choose the seeds.
#include <gtest/gtest.h>

#include "devices/cpu/loaded_code.hpp"
#include "devices/host_memory.hpp"
#include "fixtures/float_cases.hpp"
#include "fixtures/fuzz_settings.hpp"
#include "frontend/spirv.hpp"
#include "passes/float_model.hpp"
#include "passes/lower.hpp"
#include "passes/passes.hpp"
#include "passes/shader_model.hpp"

namespace samebits::passes {
namespace {

Contents run_on_cpu(const Kernel& kernel, const fuzz::Case& example, const FloatDevice& device) {
  const codegen::simd::Target target = codegen::simd::host_target();
  Profile profile = parse_profile(device.profile);
  profile.execution = Execution::Lanes;
  profile.vector_lanes = target.instruction_set.lanes;
  profile.vector_registers = target.instruction_set.registers;
  const Lowered lowered = lower(kernel, frontend::builtin_routine, profile);
  Kernel model = FloatModel(lowered.kernel, device).run();
  if (device.denormals == Denormals::Flush) model = flush_subnormals(model);
  const devices::cpu::LoadedCode code(codegen::simd::compile(model, lowered.gang_lanes, target));

  std::vector<std::unique_ptr<devices::Memory>> memories;
  std::vector<Argument> arguments;
  for (const fuzz::Input& input : example.inputs) {
    std::byte* const data = memories.emplace_back(devices::allocate_on_host(input.bytes.size()))->address();
    std::ranges::copy(input.bytes, data);
    arguments.push_back({data, static_cast<std::uint32_t>(input.bytes.size()), input.image_shape});
  }
  const auto scratch = devices::allocate_on_host(code.scratch_bytes);
  const auto [width, height, depth] = example.groups;
  for (std::uint32_t group = 0; group < width * height * depth; ++group) {
    const Groups id = {group % width, group / width % height, group / width / height};
    code.run_workgroup(arguments.data(), &example.groups, &id, scratch->address());
  }
  Contents contents;
  for (const Argument& argument : arguments) contents.emplace_back(argument.data, argument.data + argument.bytes);
  return contents;
}

class CpuAsDevice : public testing::TestWithParam<FloatDevice> {};

TEST_P(CpuAsDevice, GivesTheBitsOfTheReference) {
  const std::uint64_t first = fuzz_setting("SAMEBITS_FUZZ_FIRST", 0);
  const std::uint64_t count = fuzz_setting("SAMEBITS_FUZZ_COUNT", 5);
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    for (const fuzz::Case& example : {fuzz::generate(seed), fuzz::underflowing_case(seed, 8)}) {
      const Kernel kernel = specialize(example.kernel);
      EXPECT_TRUE(run_on_cpu(kernel, example, GetParam()) == interpret(kernel, example)) << kernel.name;
    }
}

INSTANTIATE_TEST_SUITE_P(Profiles, CpuAsDevice, testing::ValuesIn(float_devices), testing::PrintToStringParamName());

}  // namespace
}  // namespace samebits::passes
