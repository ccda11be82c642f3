// Links an object file with LLVM's ORC.
#include "devices/cpu/loaded_code.hpp"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

namespace samebits::devices::cpu {
namespace {

void check(llvm::Error error) {
  if (error) throw Error(ErrorKind::Device, "cpu: cannot load the kernel: " + toString(std::move(error)));
}

template <typename Value>
Value checked(llvm::Expected<Value> expected) {
  check(expected.takeError());
  return std::move(*expected);
}

}  // namespace

LoadedCode::LoadedCode(std::string_view object) {
  namespace simd = codegen::simd;
  simd::initialize_llvm();
  jit_ = checked(llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create());
  // LLVM may have turned a loop into a call of memset or the like.
  jit_->getMainJITDylib().addToLinkOrder(*jit_->getProcessSymbolsJITDylib());
  check(jit_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
  run_workgroup = checked(jit_->lookup(simd::workgroup_symbol)).toPtr<simd::WorkgroupFunction>();
  scratch_bytes = *checked(jit_->lookup(simd::scratch_symbol)).toPtr<const std::uint64_t*>();
}

LoadedCode::~LoadedCode() = default;

}  // namespace samebits::devices::cpu
