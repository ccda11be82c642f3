// The memory of a Vulkan device, and the way to it from the host.
#pragma once

#include "devices/device.hpp"
#include "devices/vulkan/gpu.hpp"

namespace samebits::devices::vulkan {

/// A buffer with an allocation of its own.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  std::size_t bytes = 0;
  std::byte* mapped = nullptr;  ///< Null if transfers must be staged.
};

/// It must outlive its memories.
class Allocator {
 public:
  explicit Allocator(const Gpu& gpu) : gpu_(gpu) {}

  /// What `Device::allocate` promises, in the device's own memory.
  [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes) const;

  /// What stands behind the `address` of such a memory.
  static const Allocation& allocation_at(const std::byte* address);

 private:
  class Buffer;

  /// Hands `move` each piece of a transfer in turn, with the staging buffer to itself.
  void stage(std::size_t bytes,
             const std::function<void(const Allocation& staging, std::size_t done, std::size_t count)>& move) const;

  const Gpu& gpu_;
  mutable std::mutex staging_mutex_;
  mutable Allocation staging_;  ///< Made when it is first needed.
};

}  // namespace samebits::devices::vulkan
