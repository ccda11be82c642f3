// The NEON code of random kernels gives the reference's bits under QEMU.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/Support/TargetSelect.h>

#include "codegen/llvm/compile.hpp"
#include "fixtures/random_kernels.hpp"
#include "fixtures/scratch.hpp"
#include "frontend/spirv.hpp"
#include "passes/lower.hpp"

namespace samebits::codegen::simd {
namespace {

/// As neon_main.cc reads it.
struct Job {
  ir::Groups groups = {};
  std::uint32_t argument_count = 0;
  std::array<ir::Argument, 32> arguments = {};
};

/// The bindings one after the other, each padded as a device pads it.
std::string laid_out(const std::vector<fuzz::Input>& bindings, Job& job) {
  std::string bytes;
  job.argument_count = 0;
  for (const fuzz::Input& binding : bindings) {
    job.arguments.at(job.argument_count++) = {std::bit_cast<std::byte*>(bytes.size()),
                                              static_cast<std::uint32_t>(binding.bytes.size()), binding.image_shape};
    bytes.append(reinterpret_cast<const char*>(binding.bytes.data()), binding.bytes.size());
    bytes.resize((bytes.size() / 64 + 1) * 64);
  }
  return bytes;
}

std::string object_for_neon(const ir::Kernel& source) {
  const InstructionSet& neon = instruction_sets.back();
  const ir::Kernel kernel = ir::specialize(source);
  const passes::Profile profile = {
      .execution = passes::Execution::Lanes, .vector_lanes = neon.lanes, .vector_registers = neon.registers};
  const passes::Lowered lowered = passes::lower(kernel, frontend::builtin_routine, profile);
  return compile(lowered.kernel, lowered.gang_lanes, {neon, "aarch64-linux-gnu", "generic", "+neon"});
}

TEST(Neon, GivesTheBitsOfTheReference) {
  const fixtures::ScratchFolder folder;
  const auto succeeds = [&](const std::string& command) {
    return std::system(fmt::format("cd '{}' && {}", folder.path().string(), command).c_str()) == 0;
  };
  if (!succeeds("command -v qemu-aarch64 >/dev/null")) GTEST_SKIP() << "qemu-aarch64 is not installed";
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  folder.write("main.cc", fixtures::read_file(fixtures::source_folder() / "tests/codegen/neon_main.cc"));
  ASSERT_TRUE(succeeds("clang++-19 --target=aarch64-linux-gnu -ffreestanding -fno-exceptions -c main.cc"));

  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    const fuzz::Case example = fuzz::generate(seed);
    Job job{example.groups};
    const std::string bindings = laid_out(example.inputs, job);
    folder.write("job", std::string(reinterpret_cast<const char*>(&job), sizeof job) + bindings);
    folder.write("kernel.o", object_for_neon(example.kernel));
    ASSERT_TRUE(succeeds("ld.lld-19 main.o kernel.o -o program && qemu-aarch64 program <job >result"))
        << "seed " << seed;
    EXPECT_TRUE(folder.read("result") == laid_out(fixtures::run_on_reference(example), job)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace samebits::codegen::simd
