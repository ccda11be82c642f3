// An object file, linked into this process.
#pragma once

#include <memory>
#include <string_view>

#include "codegen/llvm/compile.hpp"

namespace llvm::orc {
class LLJIT;
}

namespace samebits::devices::cpu {

/// The code stays in memory for as long as this lives.
class LoadedCode {
 public:
  explicit LoadedCode(std::string_view object);
  ~LoadedCode();
  LoadedCode(const LoadedCode&) = delete;
  LoadedCode& operator=(const LoadedCode&) = delete;

  codegen::simd::WorkgroupFunction* run_workgroup = nullptr;
  std::uint64_t scratch_bytes = 0;

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

}  // namespace samebits::devices::cpu
