// A compiled shader, and its dispatch.
#pragma once

#include <string>
#include <string_view>

#include "devices/device.hpp"
#include "devices/webgpu/gpu.hpp"

namespace samebits::devices::webgpu {

/// Moves the long constant arrays of a lowered kernel to one more binding, and gives its bytes; none if it has no such
/// array. wgpu copies a whole array for each load from it, and lavapipe then needs a minute to compile a dozen.
std::string move_tables_to_binding(ir::Kernel& kernel);

/// For a driver that cuts loops short: a lowered kernel with one more binding, in which it reports that.
ir::Kernel with_loops_watched(ir::Kernel kernel);

/// `text` has the interface of a device that suits the hardware, and the bindings of `kernel`. Then come that of
/// `tables`, unless they are empty, and that of `with_loops_watched`, if the driver cuts loops short.
std::unique_ptr<Program> create_pipeline(const Gpu& gpu, const ir::Kernel& kernel, std::string_view text,
                                         std::string_view tables);

}  // namespace samebits::devices::webgpu
