// Makes up inputs, so that a kernel can be checked with none given.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/job.hpp"

namespace samebits::cli {

/// Gives values of the declared types to each binding that the kernel uses and the job leaves unbound, and returns a
/// description of each. They depend on nothing but the seed, the kernel's declarations and the job's size.
std::vector<std::string> fill_unbound(Job& job, std::uint64_t seed);

}  // namespace samebits::cli
