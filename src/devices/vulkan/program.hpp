// A kernel as a pipeline, and its dispatch.
#pragma once

#include "codegen/spirv/writer.hpp"
#include "devices/vulkan/buffer.hpp"

namespace samebits::devices::vulkan {

/// What a shader asks of its f32, and what the device then does exactly.
struct FloatMode {
  codegen::spirv::FloatControls controls;
  passes::Profile profile;
};

/// Lowers a kernel for `mode`, prints it, and has the driver compile it. Refuses one past the device's limits.
std::unique_ptr<Program> make_program(const Gpu& gpu, const Allocator& allocator, const ir::Kernel& kernel,
                                      const FloatMode& mode, const Cache& cache);

}  // namespace samebits::devices::vulkan
