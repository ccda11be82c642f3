// A library that is loaded at run time, so that samebits builds and starts without it.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "samebits/error.hpp"

namespace samebits::devices::cuda {

class SharedLibrary {
 public:
  /// `file` is a path or a soname. The code stays mapped for good, because NVIDIA's libraries leave threads and exit
  /// handlers behind.
  static std::optional<SharedLibrary> open(const std::string& file) {
    void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) return std::nullopt;
    return SharedLibrary(file, handle);
  }

  template <typename Function>
  [[nodiscard]] Function* function(const char* name) const {
    void* const address = dlsym(handle_.get(), name);
    if (address == nullptr)
      throw Error(ErrorKind::Device, file_ + " has no " + name + "; samebits needs that of CUDA 11.2 or later");
    return reinterpret_cast<Function*>(address);
  }

 private:
  SharedLibrary(std::string file, void* handle) : file_(std::move(file)), handle_(handle, dlclose) {}

  std::string file_;
  std::shared_ptr<void> handle_;
};

}  // namespace samebits::devices::cuda
