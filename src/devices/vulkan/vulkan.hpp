// The `vulkan` device: any driver of Vulkan 1.2 or later, through a loader that is opened at run time.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "devices/device.hpp"

namespace samebits::devices::vulkan {

/// Those that are faster than `cpu`. On a machine that shows no sign of a GPU, it does not start Vulkan.
std::vector<DeviceInfo> find_gpus();
/// The rest, which are drivers that run on the processor.
std::vector<DeviceInfo> find_others();

std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& options);

}  // namespace samebits::devices::vulkan
