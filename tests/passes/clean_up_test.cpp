// The clean-up passes keep what the reference computes.
#include <gtest/gtest.h>

#include "fixtures/random_kernels.hpp"
#include "ir/verify.hpp"
#include "passes/lower.hpp"

namespace samebits::passes {
namespace {

TEST(CleanUp, KeepsTheBitsOfAKernelThatIsNotSpecialized) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const fuzz::Case job = fuzz::generate(seed);
    const ir::Kernel cleaned = clean_up(job.kernel);
    ir::verify(cleaned);
    EXPECT_EQ(cleaned.specializations.size(), job.kernel.specializations.size());
    EXPECT_TRUE(fixtures::run_on_reference({cleaned, job.groups, job.inputs}) == fixtures::run_on_reference(job))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace samebits::passes
