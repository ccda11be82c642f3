// Starts Vulkan, and turns its failures into errors.
#include "devices/vulkan/loader.hpp"

#include <fmt/core.h>

namespace samebits::devices::vulkan {
namespace {

SharedLibrary open_library() {
  if (auto library = SharedLibrary::open("libvulkan.so.1", "the loader of Vulkan 1.2 or later")) return *library;
  throw Error(ErrorKind::Device,
              "vulkan needs a Vulkan driver and its loader, and libvulkan.so.1 was not found; "
              "`samebits devices` lists what is present");
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the driver has too many objects; use fewer, larger buffers";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost. The system may have reset it after a dispatch that took too long; open it again";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver is installed, or none could be loaded";
    case VK_ERROR_INITIALIZATION_FAILED: return "no driver has found a device that it can start";
    default: return fmt::format("the driver failed with error {}", static_cast<int>(result));
  }
}

}  // namespace

void check(VkResult result, std::string_view action) {
  if (result < 0) throw Error(ErrorKind::Device, fmt::format("vulkan: could not {}: {}", action, explain(result)));
}

Loader::Loader() : library_(open_library()) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "samebits", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  check(vkCreateInstance(&info, nullptr, &instance), "start");
}

const Loader& Loader::get() {
  static const Loader* const loader = new Loader();
  return *loader;
}

}  // namespace samebits::devices::vulkan
