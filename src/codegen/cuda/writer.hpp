// Prints a lowered kernel as one text that both CUDA and HIP compile.
#pragma once

#include <cstdint>
#include <string>

#include "ir/kernel.hpp"

namespace samebits::codegen::cuda {

/// The name of the `extern "C" __global__` function. Its parameters are, for each binding in order: a pointer, the size
/// in bytes (u32) and, for an image, the four u32 of its shape.
inline constexpr const char* entry_point = "samebits_kernel";

struct Source {
  std::string text;
  std::uint32_t dynamic_shared_bytes = 0;  ///< To ask for at launch. Zero if workgroup memory is declared in the text.
};

/// `kernel` and `threads` are those of a lowering for `Execution::Threads`. The launch has a one-dimensional block of
/// `threads`, and a grid of the dispatch's groups.
Source write(const ir::Kernel& kernel, std::uint32_t threads);

}  // namespace samebits::codegen::cuda
