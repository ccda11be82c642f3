// Times one kernel of the benchmark on a device and on its peer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/bench_peer.hpp"
#include "samebits/device.hpp"

namespace samebits::cli::bench {

struct Setup {
  Device device;
  Peer* peer = nullptr;  ///< Null if it is missing.
  std::filesystem::path folder;
  std::filesystem::path scratch;
  std::uint32_t repeat = 1;
  KernelOptions kernel_options = {};
};

struct Comparison {
  double seconds = 0;
  double agreement = 0;  ///< The share of the peer's output that is near ours.

  /// Rounding alone moves a few pixels of a fractal. A wrong port moves most of them.
  [[nodiscard]] bool computes_the_same() const { return agreement >= 0.9; }
};

struct Measurement {
  double cold_compile_seconds = 0;  ///< From the GLSL file to a loaded program, if the device's cache starts empty.
  double cached_compile_seconds = 0;
  double seconds = 0;
  std::optional<Comparison> peer;
};

/// The kernel gives the workload its workgroup size.
Measurement measure(const Setup& setup, const std::string& name, Workload workload);

}  // namespace samebits::cli::bench
