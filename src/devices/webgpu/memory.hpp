// Storage buffers.
#pragma once

#include "devices/device.hpp"
#include "devices/webgpu/gpu.hpp"

namespace samebits::devices::webgpu {

/// What is allocated and bound for that many bytes.
constexpr std::uint64_t padded(std::uint64_t bytes) { return bytes == 0 ? 64 : (bytes + 63) / 64 * 64; }

/// WebGPU has no addresses, so that of the memory is its buffer's handle.
std::unique_ptr<Memory> allocate(const Gpu& gpu, std::size_t bytes);

inline Buffer* buffer_at(std::byte* address) { return reinterpret_cast<Buffer*>(address); }

}  // namespace samebits::devices::webgpu
