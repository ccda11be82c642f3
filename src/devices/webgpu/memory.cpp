// Storage buffers.
#include "devices/webgpu/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace samebits::devices::webgpu {
namespace {

/// The most that goes through a staging buffer at once.
constexpr std::size_t piece_bytes = 32 << 20;

class GpuMemory final : public Memory {
 public:
  GpuMemory(const Gpu& gpu, std::size_t bytes)
      : gpu_(gpu),
        bytes_(padded(bytes)),
        buffer_(Gpu::Turn(gpu, fmt::format("allocate {} bytes", bytes))
                    .create(gpu.api.create_buffer,
                            BufferDescriptor{.usage = usage::storage | usage::copy_source | usage::copy_target,
                                             .bytes = bytes_})) {}

  [[nodiscard]] std::byte* address() const override { return reinterpret_cast<std::byte*>(buffer_.get()); }

  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    const Gpu::Turn turn(gpu_, "write a buffer");
    while (!bytes.empty()) {
      std::size_t count = std::min(bytes.size() / 4 * 4, piece_bytes);
      if (const std::size_t skipped = offset % 4; skipped != 0 || count == 0) {
        std::array<std::byte, 4> word{};
        count = std::min(word.size() - skipped, bytes.size());
        turn.read(buffer_.get(), offset - skipped, word);
        std::ranges::copy(bytes.first(count), word.begin() + skipped);
        turn.write(buffer_.get(), offset - skipped, word);
      } else {
        turn.write(buffer_.get(), offset, bytes.first(count));
      }
      turn.run([](Encoder*) {});
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    const Gpu::Turn turn(gpu_, "read a buffer");
    for (std::size_t done = 0; done < bytes.size(); done += piece_bytes)
      turn.read(buffer_.get(), offset + done, bytes.subspan(done, std::min(piece_bytes, bytes.size() - done)));
  }

  void copy_from(const Memory& source) override {
    Gpu::Turn(gpu_, "copy a buffer").run([&](Encoder* encoder) {
      gpu_.api.copy_buffer(encoder, buffer_at(source.address()), 0, buffer_.get(), 0, bytes_);
    });
  }

  void zero() override {
    Gpu::Turn(gpu_, "clear a buffer").run([&](Encoder* encoder) {
      gpu_.api.clear_buffer(encoder, buffer_.get(), 0, bytes_);
    });
  }

 private:
  const Gpu& gpu_;
  std::uint64_t bytes_;
  Handle<Buffer> buffer_;
};

}  // namespace

std::unique_ptr<Memory> allocate(const Gpu& gpu, std::size_t bytes) {
  const Limits& limits = gpu.hardware.limits;
  const std::uint64_t most = std::min(limits.buffer_bytes, limits.storage_binding_bytes) / 64 * 64;
  if (bytes > most)
    throw Error(ErrorKind::Device, fmt::format("{} could not allocate {} bytes: its buffers hold at most {}",
                                               gpu.hardware.info.name, bytes, most));
  return std::make_unique<GpuMemory>(gpu, bytes);
}

}  // namespace samebits::devices::webgpu
