// Finds NVRTC and calls it. The types of its functions follow nvrtc.h.
#include "devices/cuda/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

namespace samebits::devices::cuda {
namespace {

constexpr std::string_view wanted = "that of CUDA 11.2 or later";

using Result = int;
using Handle = struct NvrtcProgram*;

struct Release {
  int major;
  int oldest_architecture;
  const char* soname;
};

constexpr auto releases = std::to_array<Release>({
    {13, 75, "libnvrtc.so.13"},
    {12, 50, "libnvrtc.so.12"},
    {11, 50, "libnvrtc.so.11.2"},
});

std::vector<const char*> sonames(int architecture, int driver_version) {
  std::vector<const char*> usable;
  for (const Release& release : releases)
    if (release.major <= driver_version / 1000 && release.oldest_architecture <= architecture)
      usable.push_back(release.soname);
  return usable;
}

/// An empty one stands for the system's library path.
std::vector<std::filesystem::path> folders() {
  std::vector<std::filesystem::path> all;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* const root = std::getenv(variable);
    if (root == nullptr || *root == '\0') continue;
    for (const char* folder : {"lib64", "lib"}) all.push_back(std::filesystem::path(root) / folder);
  }
  all.insert(all.end(), {"", "/usr/local/cuda/lib64"});
  return all;
}

std::string words(const SharedLibrary& library, Result result) {
  return library.function<const char*(Result)>("nvrtcGetErrorString")(result);
}

/// The types of the arguments are those of the parameters.
template <typename... Parameters>
void call(const SharedLibrary& library, const char* name, Parameters... arguments) {
  if (const Result result = library.function<Result(Parameters...)>(name)(arguments...); result != 0)
    throw Error(ErrorKind::Device, fmt::format("cuda: {} from {}", words(library, result), name));
}

/// One of a program's outputs: "CUBIN", "PTX" or "ProgramLog".
std::string output(const SharedLibrary& library, Handle program, const std::string& kind) {
  std::size_t size = 0;
  call(library, ("nvrtcGet" + kind + "Size").c_str(), program, &size);
  std::string bytes(size, '\0');
  call(library, ("nvrtcGet" + kind).c_str(), program, bytes.data());
  return bytes;
}

}  // namespace

std::optional<Nvrtc> Nvrtc::find(int architecture, int driver_version) {
  for (const std::filesystem::path& folder : folders()) {
    for (const char* soname : sonames(architecture, driver_version)) {
      const auto library = SharedLibrary::open(folder / soname, wanted);
      if (!library) continue;
      Nvrtc nvrtc(*library, architecture);
      // NVRTC asks for this one by soname alone, which finds it off the library path only if it is already loaded.
      SharedLibrary::open(folder / ("libnvrtc-builtins.so." + nvrtc.version()), wanted);
      return nvrtc;
    }
  }
  return std::nullopt;
}

Nvrtc Nvrtc::require(int architecture, int driver_version) {
  if (auto found = find(architecture, driver_version)) return *found;
  const auto usable = sonames(architecture, driver_version);
  if (usable.empty())
    throw Error(ErrorKind::Device, "cuda needs a GPU of sm_50 or later and a driver for CUDA 11 or later");
  throw Error(ErrorKind::Device,
              fmt::format("cuda needs NVIDIA's compiler NVRTC, and {} was not found; install the CUDA toolkit, or set "
                          "CUDA_HOME to the folder whose lib64/ or lib/ holds it",
                          fmt::join(usable, " or ")));
}

std::string Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  call(library_, "nvrtcVersion", &major, &minor);
  return fmt::format("{}.{}", major, minor);
}

int Nvrtc::target() const {
  int count = 0;
  call(library_, "nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(count);
  call(library_, "nvrtcGetSupportedArchs", known.data());
  std::erase_if(known, [&](int architecture) { return architecture > architecture_; });
  if (known.empty())
    throw Error(ErrorKind::Device, fmt::format("NVRTC {} cannot compile for sm_{}", version(), architecture_));
  return std::ranges::max(known);
}

std::string Nvrtc::compile(const std::string& text, std::vector<std::string> options) const {
  const int nearest = target();
  const bool is_native = nearest == architecture_;
  options.push_back(fmt::format("--gpu-architecture={}_{}", is_native ? "sm" : "compute", nearest));
  std::vector<const char*> flags(options.size());
  std::ranges::transform(options, flags.begin(), [](const std::string& option) { return option.c_str(); });

  const auto destroy = [function = library_.function<Result(Handle*)>("nvrtcDestroyProgram")](Handle made) {
    function(&made);
  };
  Handle program = nullptr;
  const char* const* const no_headers = nullptr;
  call(library_, "nvrtcCreateProgram", &program, text.c_str(), "kernel.cu", 0, no_headers, no_headers);
  const std::unique_ptr<NvrtcProgram, decltype(destroy)> owner(program, destroy);

  const Result result = library_.function<Result(Handle, int, const char* const*)>("nvrtcCompileProgram")(
      program, static_cast<int>(flags.size()), flags.data());
  if (result != 0)
    throw Error(ErrorKind::Device, fmt::format("NVRTC {} failed with {}:\n{}", version(), words(library_, result),
                                               output(library_, program, "ProgramLog").c_str()));
  return output(library_, program, is_native ? "CUBIN" : "PTX");
}

}  // namespace samebits::devices::cuda
