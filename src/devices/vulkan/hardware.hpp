// What the drivers say of their devices.
#pragma once

#include <string>
#include <vector>

#include "codegen/spirv/writer.hpp"
#include "devices/vulkan/loader.hpp"
#include "passes/profile.hpp"
#include "samebits/device_info.hpp"

namespace samebits::devices::vulkan {

struct Hardware {
  VkPhysicalDevice handle = nullptr;
  DeviceInfo info;
  std::string identity;  ///< Of the device and the version of its driver.
  VkPhysicalDeviceType type = {};
  VkPhysicalDeviceLimits limits = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  std::uint64_t largest_allocation = 0;
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;

  passes::Profile offered;  ///< What may be tried.
  codegen::spirv::FloatControls f32_controls;
  codegen::spirv::FloatControls f64_controls;
  bool has_several_subgroup_sizes = false;
  /// See devices/cut_loops.hpp.
  bool cuts_loops_short = false;
  bool has_real_calls = false;  ///< It is known to obey DontInline. SwiftShader fails on a call that is not inlined.

  [[nodiscard]] bool is_processor() const { return type == VK_PHYSICAL_DEVICE_TYPE_CPU; }
};

/// Those that have Vulkan 1.2 and can compute: discrete GPUs first, and drivers that run on the processor last.
std::vector<Hardware> find_hardware();

/// Throws an ErrorKind::Device if there is none of that index.
Hardware find_hardware(std::uint32_t index);

}  // namespace samebits::devices::vulkan
