// Finds wgpu-native.
#include "devices/webgpu/api.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

namespace samebits::devices::webgpu {
namespace {

/// Each major version changes the layout of some structures.
constexpr std::uint32_t known_version = 27;

/// The one that the user names; or else the one that scripts/install-drivers puts beside bin/, and the system's.
std::vector<std::string> candidates() {
  const char* const chosen = std::getenv("SAMEBITS_WGPU");
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return {program.parent_path().parent_path() / "drivers/lib/libwgpu_native.so", "libwgpu_native.so"};
}

SharedLibrary load_library() {
  const std::string wanted = fmt::format("wgpu-native {}", known_version);
  const std::vector<std::string> files = candidates();
  for (const std::string& file : files) {
    const std::optional<SharedLibrary> library = SharedLibrary::open(file, wanted);
    if (!library) continue;
    const std::uint32_t major = library->function<std::uint32_t()>("wgpuGetVersion")() >> 24;
    if (major == known_version) return *library;
    throw Error(ErrorKind::Device, fmt::format("webgpu needs {}, and {} is version {}", wanted, file, major));
  }
  throw Error(ErrorKind::Device,
              fmt::format("webgpu needs {}, and {} could not be loaded; run scripts/install-drivers, or set "
                          "SAMEBITS_WGPU to the path of the library",
                          wanted, fmt::join(files, " or ")));
}

}  // namespace

Api::Api() : library_(load_library()) {}

}  // namespace samebits::devices::webgpu
