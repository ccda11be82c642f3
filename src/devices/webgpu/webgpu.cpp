// The `webgpu` device: lowers a kernel for what the driver was found to do exactly, prints it and compiles the text.
#include "devices/webgpu/webgpu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/wgsl/writer.hpp"
#include "devices/cache/record.hpp"
#include "devices/probe/probe.hpp"
#include "devices/webgpu/memory.hpp"
#include "devices/webgpu/pipeline.hpp"
#include "devices/webgpu/profile.hpp"
#include "frontend/spirv.hpp"
#include "ir/text.hpp"
#include "passes/lower.hpp"

namespace samebits::devices::webgpu {
namespace {

namespace wgsl = codegen::wgsl;

/// The version of wgsl::Interface::Device.
constexpr std::uint32_t host_layout = 1;

void check_limits(const ir::Kernel& lowered, const Hardware& hardware) {
  const auto check = [&](std::string_view what, std::uint64_t needed, std::uint64_t most) {
    if (needed > most)
      throw Error(ErrorKind::Device, fmt::format("{} needs {} {}, and {} has at most {}; use another device",
                                                 lowered.name, needed, what, hardware.info.name, most));
  };
  const Limits& limits = hardware.limits;
  check("invocations in a workgroup", lowered.invocations(), limits.invocations);
  for (std::size_t axis = 0; axis < 3; ++axis)
    check(fmt::format("invocations along {}", "xyz"[axis]), lowered.number(lowered.workgroup_size[axis]),
          limits.workgroup_size[axis]);
  check("bytes of workgroup memory", wgsl::workgroup_bytes(lowered), limits.workgroup_bytes);
  check("bindings", std::ranges::count_if(lowered.memories, ir::is_binding, &ir::Memory::space),
        std::min(limits.storage_buffers - (hardware.avoids_uniforms ? 1 : 0), limits.bindings_per_group - 1));
}

class WebGpuDevice final : public Device {
 public:
  explicit WebGpuDevice(std::uint32_t index)
      : gpu_(index),
        profile_(probe::find_profile({.device = *this,
                                      .identity = gpu_.hardware.identity,
                                      .offered = within_wgsl({.execution = passes::Execution::Shader}),
                                      .compile = [this](const ir::Kernel& kernel, const passes::Profile& profile) {
                                        return load(kernel, shader(kernel, profile));
                                      }})) {}

  [[nodiscard]] DeviceInfo info() const override {
    DeviceInfo info = gpu_.hardware.info;
    info.profile = to_string(profile_);
    return info;
  }

  [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes) const override {
    return webgpu::allocate(gpu_, bytes);
  }

  [[nodiscard]] std::unique_ptr<Program> compile(const ir::Kernel& kernel, const Cache& cache) const override {
    return load(kernel, cache.fetch({gpu_.hardware.identity, to_string(profile_), ir::print(kernel)},
                                    [&] { return shader(kernel, profile_); }));
  }

  [[nodiscard]] Code generate(const ir::Kernel& kernel) const override {
    return {"webgpu", shader(kernel, profile_), {}, host_layout};
  }

 private:
  [[nodiscard]] std::unique_ptr<Program> load(const ir::Kernel& kernel, std::string_view record) const {
    const std::vector<std::string_view> fields = unpack(record);
    return create_pipeline(gpu_, kernel, fields.at(0), fields.at(1));
  }

  /// A record of the text and the tables.
  [[nodiscard]] std::string shader(const ir::Kernel& kernel, passes::Profile profile) const {
    profile.workgroup_bytes = gpu_.hardware.limits.workgroup_bytes;
    ir::Kernel lowered = passes::lower(kernel, frontend::builtin_routine, profile).kernel;
    const std::string tables = move_tables_to_binding(lowered);
    if (gpu_.hardware.cuts_loops_short) lowered = with_loops_watched(std::move(lowered));
    check_limits(lowered, gpu_.hardware);
    const auto interface =
        gpu_.hardware.avoids_uniforms ? wgsl::Interface::DeviceWithoutUniforms : wgsl::Interface::Device;
    return pack({wgsl::write(lowered, interface, to_string(profile)), tables});
  }

  Gpu gpu_;
  passes::Profile profile_;
};

}  // namespace

std::vector<DeviceInfo> find() {
  std::vector<DeviceInfo> found;
  try {
    for (const Hardware& hardware : find_hardware(Api())) found.push_back(hardware.info);
  } catch (const Error&) {
    return {};  // There is no library, or not in our version.
  }
  return found;
}

std::unique_ptr<Device> open(std::uint32_t index, const DeviceOptions& /*options*/) {
  return std::make_unique<WebGpuDevice>(index);
}

}  // namespace samebits::devices::webgpu
