// The `cuda` device: lowers a kernel, prints it, compiles the text and launches the result.
#include "devices/cuda/cuda.hpp"

#include <cstring>

#include "codegen/cuda/writer.hpp"
#include "devices/cuda/gpu.hpp"
#include "devices/cuda/nvrtc.hpp"
#include "frontend/spirv.hpp"
#include "ir/text.hpp"
#include "passes/lower.hpp"

namespace samebits::devices::cuda {
namespace {

/// In the cache, this comes before the image.
struct Launch {
  std::uint32_t threads;
  std::uint32_t shared_bytes;
};

std::string build(const ir::Kernel& kernel, const Hardware& hardware) {
  const Nvrtc nvrtc = Nvrtc::require(hardware.architecture, hardware.driver_version);
  const passes::Lowered lowered =
      passes::lower(kernel, frontend::builtin_routine, {.execution = passes::Execution::Threads});
  const codegen::cuda::Source source = codegen::cuda::write(lowered.kernel, lowered.threads);
  const Launch launch{lowered.threads, source.dynamic_shared_bytes};
  return std::string(reinterpret_cast<const char*>(&launch), sizeof launch) +
         nvrtc.compile(source.text, {"--std=c++17", "--fmad=false", "--disable-warnings"});
}

class CudaProgram final : public Program {
 public:
  CudaProgram(const Gpu& gpu, const ir::Kernel& kernel, Launch launch, const std::string& image)
      : function_(gpu, image, codegen::cuda::entry_point, {launch.threads, 1, 1}, launch.shared_bytes) {
    for (const ir::Memory& memory : kernel.memories)
      if (ir::is_binding(memory.space)) spaces_.push_back(memory.space);
  }

  [[nodiscard]] double dispatch(const ir::Groups& groups, std::span<const ir::Argument> arguments) const override {
    std::vector<ir::Argument> values(arguments.begin(), arguments.end());  // The driver's signature is not const.
    std::vector<void*> parameters;
    for (std::size_t n = 0; n < values.size(); ++n) {
      parameters.insert(parameters.end(), {static_cast<void*>(&values[n].data), &values[n].bytes});
      if (spaces_[n] == ir::Space::Image)
        for (std::uint32_t& part : values[n].image_shape) parameters.push_back(&part);
    }
    return function_.launch(groups, parameters);
  }

 private:
  Function function_;
  std::vector<ir::Space> spaces_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(std::uint32_t index) : gpu_(index) {}

  [[nodiscard]] DeviceInfo info() const override { return gpu_.hardware().info; }
  [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes) const override { return gpu_.allocate(bytes); }

  [[nodiscard]] std::unique_ptr<Program> compile(const ir::Kernel& kernel, const Cache& cache) const override {
    // Every NVRTC gives the same bits, so its version is no part of the key, and a hit does not load it. The driver's
    // version is, since it decides which images load.
    const Hardware& hardware = gpu_.hardware();
    const std::string entry = cache.fetch(
        {"cuda", std::to_string(hardware.architecture), std::to_string(hardware.driver_version), ir::print(kernel)},
        [&] { return build(kernel, hardware); });
    const std::string image = entry.substr(sizeof(Launch));
    Launch launch{};
    std::memcpy(&launch, entry.data(), sizeof launch);
    return std::make_unique<CudaProgram>(gpu_, kernel, launch, image);
  }

 private:
  Gpu gpu_;
};

}  // namespace

std::vector<DeviceInfo> find() {
  std::vector<DeviceInfo> found;
  try {
    for (const Hardware& gpu : find_hardware(Driver()))
      if (Nvrtc::find(gpu.architecture, gpu.driver_version)) found.push_back(gpu.info);
  } catch (const Error&) {
    return {};  // There is no driver, or it has no GPU.
  }
  return found;
}

std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& /*options*/) {
  return std::make_unique<CudaDevice>(index);
}

}  // namespace samebits::devices::cuda
