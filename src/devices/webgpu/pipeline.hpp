// A compiled shader, and its dispatch.
#pragma once

#include <string_view>

#include "devices/device.hpp"
#include "devices/webgpu/gpu.hpp"

namespace samebits::devices::webgpu {

/// For a driver that cuts loops short: a lowered kernel with one more binding, in which it reports that.
ir::Kernel with_loops_watched(ir::Kernel kernel);

/// `text` has the interface `codegen::wgsl::Interface::Device`, and the bindings of `kernel`. If the driver cuts
/// loops short, it was printed from `with_loops_watched`.
std::unique_ptr<Program> create_pipeline(const Gpu& gpu, const ir::Kernel& kernel, std::string_view text);

}  // namespace samebits::devices::webgpu
