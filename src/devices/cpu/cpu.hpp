// The `cpu` device: one invocation in each SIMD lane, and workgroups over threads.
#pragma once

#include <vector>

#include "devices/device.hpp"

namespace samebits::devices::cpu {

std::vector<DeviceInfo> find();

/// It uses the processor's best instruction set, or the one that $SAMEBITS_CPU_ISA names.
std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& options);

}  // namespace samebits::devices::cpu
