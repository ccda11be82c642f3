// The clean-up passes keep what the reference computes.
#include <gtest/gtest.h>

#include "fuzz/generator.hpp"
#include "ir/specialize.hpp"
#include "ir/verify.hpp"
#include "passes/lower.hpp"
#include "reference/interpreter.hpp"

namespace samebits::passes {
namespace {

std::vector<fuzz::Input> after_run(const ir::Kernel& kernel, const fuzz::Case& job) {
  std::vector<fuzz::Input> bindings = job.inputs;
  std::vector<ir::Argument> arguments;
  for (fuzz::Input& binding : bindings)
    arguments.push_back({binding.bytes.data(), static_cast<std::uint32_t>(binding.bytes.size()), binding.image_shape});
  reference::run(ir::specialize(kernel), job.groups, arguments);
  return bindings;
}

TEST(CleanUp, KeepsTheBitsOfAKernelThatIsNotSpecialized) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const fuzz::Case job = fuzz::generate(seed);
    const ir::Kernel cleaned = clean_up(job.kernel);
    ir::verify(cleaned);
    EXPECT_EQ(cleaned.specializations.size(), job.kernel.specializations.size());
    EXPECT_TRUE(after_run(cleaned, job) == after_run(job.kernel, job)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace samebits::passes
