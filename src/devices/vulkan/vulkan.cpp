// The `vulkan` device: opens a GPU, measures its profile, and compiles for that.
#include "devices/vulkan/vulkan.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "devices/probe/probe.hpp"
#include "devices/vulkan/program.hpp"

namespace samebits::devices::vulkan {
namespace {

class VulkanDevice final : public Device {
 public:
  explicit VulkanDevice(std::uint32_t index)
      : gpu_(find_hardware(index)), strict_(measure("strict", gpu_.hardware.f32_controls)) {}

  [[nodiscard]] DeviceInfo info() const override {
    return {gpu_.hardware.info.name, gpu_.hardware.info.description, to_string(strict_.profile)};
  }

  [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes) const override {
    return allocator_.allocate(bytes);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ir::Kernel& kernel, const Cache& cache) const override {
    return make_program(gpu_, allocator_, kernel, mode_for(kernel), cache);
  }

 private:
  [[nodiscard]] FloatMode measure(const char* name, codegen::spirv::FloatControls controls) const {
    const auto compile = [&](const ir::Kernel& kernel, const passes::Profile& profile) {
      return make_program(gpu_, allocator_, kernel, {controls, profile}, {});
    };
    return {controls, probe::find_profile({*this, gpu_.hardware.identity + name, gpu_.hardware.offered, compile})};
  }

  /// A driver that keeps subnormals when it is asked for IEEE 754 may flush them when it is not, which is then free.
  [[nodiscard]] const FloatMode& mode_for(const ir::Kernel& kernel) const {
    if (kernel.denormals == ir::Denormals::Preserve || !strict_.profile.keeps_subnormal_sums) return strict_;
    std::call_once(is_lax_measured_,
                   [&] { lax_ = measure("lax", {.keeps_special_values = strict_.controls.keeps_special_values}); });
    return lax_.profile.flushes_subnormals ? lax_ : strict_;
  }

  Gpu gpu_;
  Allocator allocator_{gpu_};
  FloatMode strict_;
  mutable FloatMode lax_;
  mutable std::once_flag is_lax_measured_;
};

/// The files through which drivers reach a GPU: Linux's own, NVIDIA's, and those of Windows' subsystem.
bool may_have_gpu() {
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/nvidiactl", "/dev/dxg"},
                             [](const char* path) { return access(path, F_OK) == 0; });
}

std::vector<DeviceInfo> find(bool wants_gpus) {
  std::vector<DeviceInfo> found;
  try {
    for (const Hardware& hardware : find_hardware())
      if ((may_have_gpu() && !hardware.is_processor()) == wants_gpus) found.push_back(hardware.info);
  } catch (const Error&) {
    return {};  // There is no loader, or no driver.
  }
  return found;
}

}  // namespace

std::vector<DeviceInfo> find_gpus() { return may_have_gpu() ? find(true) : std::vector<DeviceInfo>(); }
std::vector<DeviceInfo> find_others() { return find(false); }

std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& /*options*/) {
  return std::make_unique<VulkanDevice>(index);
}

}  // namespace samebits::devices::vulkan
