// The `reference` device: the interpreter, on host memory.
#pragma once

#include <vector>

#include "devices/device.hpp"

namespace samebits::devices::reference {

std::vector<DeviceInfo> find();
std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& options);

}  // namespace samebits::devices::reference
