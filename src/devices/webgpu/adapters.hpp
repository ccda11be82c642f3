// The adapters that wgpu-native offers.
#pragma once

#include <string>
#include <vector>

#include "devices/webgpu/api.hpp"
#include "samebits/device_info.hpp"

namespace samebits::devices::webgpu {

struct Hardware {
  Handle<Adapter> adapter;  ///< It keeps its instance alive.
  AdapterType type;
  DeviceInfo info;
  std::string identity;  ///< Of the hardware, its driver and wgpu-native.
  Limits limits;
  bool cuts_loops_short;  ///< See devices/cut_loops.hpp.
  /// llvmpipe 22 takes exponential time over a branch whose condition is computed from uniform buffers alone.
  bool avoids_uniforms;
};

/// By index: GPUs first.
std::vector<Hardware> find_hardware(const Api& api);

}  // namespace samebits::devices::webgpu
