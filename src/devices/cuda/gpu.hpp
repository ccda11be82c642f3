// One NVIDIA GPU: its context, its memory and its loaded code.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "devices/cuda/driver.hpp"
#include "devices/device.hpp"

namespace samebits::devices::cuda {

/// What can be known of a GPU without starting a context.
struct Hardware {
  CUdevice device = 0;
  DeviceInfo info;
  int architecture = 0;    ///< 90 for sm_90.
  int driver_version = 0;  ///< The newest CUDA that the driver runs: 12080 for 12.8.
};

std::vector<Hardware> find_hardware(const Driver& driver);

/// A GPU's primary context, which it shares with any other user of CUDA in the process. It must outlive what it makes.
class Gpu {
 public:
  explicit Gpu(std::uint32_t index);

  [[nodiscard]] const Hardware& hardware() const { return hardware_; }
  [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes) const;

  /// Runs `work` with the context current on this thread, and waits for what it has started. One runs at a time, so
  /// that the events around a launch time nothing else.
  void run(const std::function<void(const Driver&)>& work) const;
  /// Likewise for a destructor: it does not wait, and a failure is ignored.
  void release(const std::function<void(const Driver&)>& work) const noexcept;

 private:
  Driver driver_;
  Hardware hardware_;
  std::shared_ptr<CUctx_st> context_;
  mutable std::mutex mutex_;
};

/// A kernel that is loaded on a GPU.
class Function {
 public:
  using Extent = std::array<std::uint32_t, 3>;

  /// `image` is a CUBIN, or PTX.
  Function(const Gpu& gpu, const std::string& image, const char* name, Extent block, std::uint32_t shared_bytes);

  /// `parameters` points to each argument. Returns the seconds that the GPU took.
  double launch(const Extent& grid, std::span<void*> parameters) const;

 private:
  const Gpu& gpu_;
  std::shared_ptr<CUmod_st> module_;
  CUfunction function_ = nullptr;
  Extent block_;
  std::uint32_t shared_bytes_;
};

}  // namespace samebits::devices::cuda
