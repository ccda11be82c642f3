// The memory of the devices that run on the host.
#pragma once

#include <cstddef>
#include <memory>

#include "devices/device.hpp"

namespace samebits::devices {

/// What `Device::allocate` promises. A page of a large buffer costs nothing until it is touched.
std::unique_ptr<Memory> allocate_on_host(std::size_t bytes);

}  // namespace samebits::devices
