// Allocates buffers, and moves their bytes: directly where memory is unified, and otherwise through a staging buffer.
#include "devices/vulkan/buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace samebits::devices::vulkan {
namespace {

constexpr std::size_t padding = 64;
constexpr std::size_t staging_bytes = 16 << 20;

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

/// In memory that has the `preferred` properties, or else the `required` ones, which Vulkan promises that some has.
Allocation allocate_in(const Gpu& gpu, std::size_t bytes, VkMemoryPropertyFlags preferred,
                       VkMemoryPropertyFlags required) {
  const Loader& vk = gpu.vk;
  const std::string action = fmt::format("allocate {} bytes", bytes);
  const auto check_size = [&](std::uint64_t size, std::uint64_t limit) {
    if (size > limit)
      throw Error(ErrorKind::Device, fmt::format("vulkan: could not {}: the most that {} can allocate is {}", action,
                                                 gpu.hardware.info.name, limit));
  };
  check_size(bytes, gpu.hardware.largest_allocation);
  Allocation made{.bytes = bytes};
  made.buffer = gpu.make(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = bytes,
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                         action);
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(gpu.device(), made.buffer.get(), &needs);

  const VkPhysicalDeviceMemoryProperties& memory = gpu.hardware.memory;
  const auto first_with = [&](VkMemoryPropertyFlags flags) {
    std::uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags))
      ++type;
    return type;
  };
  const VkMemoryPropertyFlags flags = first_with(preferred) < memory.memoryTypeCount ? preferred : required;
  const std::uint32_t type = first_with(flags);
  check_size(needs.size,
             type < memory.memoryTypeCount ? memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size : 0);
  made.memory = gpu.make(
      vk.vkAllocateMemory, vk.vkFreeMemory,
      {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type}, action);
  check(vk.vkBindBufferMemory(gpu.device(), made.buffer.get(), made.memory.get(), 0), action);

  void* start = nullptr;
  if ((flags & mappable) == mappable)
    check(vk.vkMapMemory(gpu.device(), made.memory.get(), 0, VK_WHOLE_SIZE, 0, &start), action);
  made.mapped = static_cast<std::byte*>(start);
  return made;
}

}  // namespace

class Allocator::Buffer final : public Memory {
 public:
  Buffer(const Allocator& owner, Allocation allocation)
      : owner_(owner), gpu_(owner.gpu_), own_(std::move(allocation)) {}

  [[nodiscard]] std::byte* address() const override { return reinterpret_cast<std::byte*>(&own_); }

  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    if (own_.mapped != nullptr) return move_mapped(own_.mapped + offset, bytes.data(), bytes.size());
    owner_.stage(bytes.size(), [&](const Allocation& staging, std::size_t done, std::size_t count) {
      std::memcpy(staging.mapped, &bytes[done], count);
      copy(staging, own_, {.dstOffset = offset + done, .size = count});
    });
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    if (own_.mapped != nullptr) return move_mapped(bytes.data(), own_.mapped + offset, bytes.size());
    owner_.stage(bytes.size(), [&](const Allocation& staging, std::size_t done, std::size_t count) {
      copy(own_, staging, {.srcOffset = offset + done, .size = count});
      std::memcpy(&bytes[done], staging.mapped, count);
    });
  }

  void copy_from(const Memory& source) override { copy(allocation_at(source.address()), own_, {.size = own_.bytes}); }

  void zero() override {
    gpu_.run("zero a buffer", [&](VkCommandBuffer commands) {
      gpu_.vk.vkCmdFillBuffer(commands, own_.buffer.get(), 0, VK_WHOLE_SIZE, 0);
    });
  }

 private:
  void move_mapped(std::byte* to, const std::byte* from, std::size_t count) const {
    gpu_.check_alive();
    std::memcpy(to, from, count);
  }

  void copy(const Allocation& from, const Allocation& to, const VkBufferCopy& region) const {
    gpu_.run("copy a buffer", [&](VkCommandBuffer commands) {
      gpu_.vk.vkCmdCopyBuffer(commands, from.buffer.get(), to.buffer.get(), 1, &region);
    });
  }

  const Allocator& owner_;
  const Gpu& gpu_;
  mutable Allocation own_;  // `address` gives it out
};

std::unique_ptr<Memory> Allocator::allocate(std::size_t bytes) const {
  const std::size_t padded = std::max((bytes + padding - 1) / padding * padding, padding);
  const bool is_unified = gpu_.hardware.is_processor() || gpu_.hardware.type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  auto buffer = std::make_unique<Buffer>(*this, allocate_in(gpu_, padded, is_unified ? local | cached : local, local));
  buffer->zero();
  return buffer;
}

const Allocation& Allocator::allocation_at(const std::byte* address) {
  return *reinterpret_cast<const Allocation*>(address);
}

void Allocator::stage(std::size_t bytes,
                      const std::function<void(const Allocation&, std::size_t, std::size_t)>& move) const {
  const std::scoped_lock lock(staging_mutex_);
  if (staging_.mapped == nullptr) staging_ = allocate_in(gpu_, staging_bytes, cached, mappable);
  for (std::size_t done = 0; done < bytes; done += staging_bytes)
    move(staging_, done, std::min(bytes - done, staging_bytes));
}

}  // namespace samebits::devices::vulkan
