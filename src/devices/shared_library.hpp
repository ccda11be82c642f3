// A library that is loaded at run time, so that samebits builds and starts without it.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "samebits/error.hpp"

namespace samebits::devices {

class SharedLibrary {
 public:
  /// `file` is a path or a soname. The code stays mapped for good, because drivers leave threads and exit handlers
  /// behind. `wanted` is the version to ask for if a function is missing.
  static std::optional<SharedLibrary> open(const std::string& file, std::string_view wanted) {
    void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) return std::nullopt;
    return SharedLibrary(file, wanted, handle);
  }

  template <typename Function>
  [[nodiscard]] Function* function(const char* name) const {
    void* const address = dlsym(handle_.get(), name);
    if (address == nullptr) throw Error(ErrorKind::Device, file_ + " has no " + name + "; samebits needs " + wanted_);
    return reinterpret_cast<Function*>(address);
  }

 private:
  SharedLibrary(std::string file, std::string_view wanted, void* handle)
      : file_(std::move(file)), wanted_(wanted), handle_(handle, dlclose) {}

  std::string file_;
  std::string wanted_;
  std::shared_ptr<void> handle_;
};

}  // namespace samebits::devices
