// The memory of the devices that run on the host.
#include "devices/host_memory.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

namespace samebits::devices {
namespace {

class HostMemory final : public Memory {
 public:
  // calloc takes a large block straight from the system, which zeroes each page when it is first touched.
  explicit HostMemory(std::size_t bytes) : size_(bytes), block_(std::calloc(bytes + slack, 1)) {
    if (!block_) throw Error(ErrorKind::Device, fmt::format("the host has no room for a buffer of {} bytes", bytes));
    void* start = block_.get();
    std::size_t room = bytes + slack;
    data_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
  }

  [[nodiscard]] std::byte* address() const override { return data_; }
  [[nodiscard]] bool is_host_visible() const override { return true; }

  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    std::memcpy(data_ + offset, bytes.data(), bytes.size());
  }
  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::memcpy(bytes.data(), data_ + offset, bytes.size());
  }
  void copy_from(const Memory& source) override { source.read(0, {data_, size_}); }
  void zero() override { std::memset(data_, 0, size_); }

 private:
  static constexpr std::size_t alignment = 64;
  static constexpr std::size_t slack = 2 * alignment;  ///< To align the start, and to pad the end.

  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::size_t size_;
  std::unique_ptr<void, Free> block_;
  std::byte* data_ = nullptr;
};

}  // namespace

std::unique_ptr<Memory> allocate_on_host(std::size_t bytes) { return std::make_unique<HostMemory>(bytes); }

}  // namespace samebits::devices
