// The `webgpu` device: kernels as WGSL, through wgpu-native, which is loaded at run time.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "devices/device.hpp"

namespace samebits::devices::webgpu {

std::vector<DeviceInfo> find();

std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& options);

}  // namespace samebits::devices::webgpu
