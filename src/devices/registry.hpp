// Finds and opens devices by name.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "devices/device.hpp"

namespace samebits::devices {

/// Those that are present, the fastest first.
std::vector<DeviceInfo> find_all();

/// Opens "KIND" or "KIND:N", and touches no other kind. An empty name is the fastest device that is present.
std::unique_ptr<Device> open(std::string_view name, const DeviceOptions& options);

}  // namespace samebits::devices
