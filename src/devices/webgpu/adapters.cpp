// The adapters that wgpu-native offers.
#include "devices/webgpu/adapters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace samebits::devices::webgpu {
namespace {

Hardware describe(const Api& api, Adapter* adapter) {
  AdapterInfo info;
  api.get_info(adapter, &info);
  const std::string name = info.device.text();
  const std::string driver = info.description.text();
  const bool is_llvmpipe = name.starts_with("llvmpipe");
  Hardware hardware{
      .adapter = {adapter, api.release_adapter},
      .type = info.type,
      .info = {.name = {},
               .description = fmt::format("{}{}{}, through wgpu-native", name, driver.empty() ? "" : ", ", driver),
               .identity = {.family = info.type == AdapterType::Cpu ? "cpu-webgpu" : "gpu-webgpu",
                            .name = name,
                            .architecture =
                                fmt::format("{}:{:04x}:{:04x}", info.vendor.text(), info.vendor_id, info.device_id),
                            .runtime = driver,
                            .compiler = fmt::format("wgpu-native {:#x}, back end {}", api.version(), info.backend)}},
      .identity = fmt::format("webgpu {:x} {} {:x} {:x} {} {} {}", api.version(), info.backend, info.vendor_id,
                              info.device_id, name, info.vendor.text(), driver),
      .limits = {},
      .cuts_loops_short = is_llvmpipe,
      .avoids_uniforms = is_llvmpipe};
  api.free_info(info);
  api.get_limits(adapter, &hardware.limits);
  return hardware;
}

}  // namespace

std::vector<Hardware> find_hardware(const Api& api) {
  const InstanceExtras extras;
  const InstanceDescriptor descriptor{.next = &extras.chain};
  const Handle<Instance> instance = api.create_instance(&descriptor);
  if (!instance) return {};
  std::vector<Adapter*> adapters(api.list_adapters(instance.get(), nullptr, nullptr));
  if (!adapters.empty()) api.list_adapters(instance.get(), nullptr, adapters.data());

  std::vector<Hardware> all;
  for (Adapter* adapter : adapters) all.push_back(describe(api, adapter));
  std::ranges::sort(all, {}, [](const Hardware& each) { return std::tie(each.type, each.identity); });
  for (std::size_t n = 0; n < all.size(); ++n) all[n].info.name = fmt::format("webgpu:{}", n);
  return all;
}

}  // namespace samebits::devices::webgpu
