// Finds what the host's processor can do.
#include "codegen/llvm/target.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include "samebits/error.hpp"

namespace samebits::codegen::simd {

Target host_target(std::string_view instruction_set) {
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  for (const InstructionSet& set : instruction_sets) {
    if (!instruction_set.empty() && !llvm::StringRef(instruction_set).equals_insensitive(set.name)) continue;
    if (!llvm::all_of(llvm::split(set.features, ','), [&](llvm::StringRef need) { return present.lookup(need); }))
      continue;

    std::vector<std::string> features;
    for (const auto& feature : present) features.push_back((feature.second ? "+" : "-") + feature.first().str());
    llvm::sort(features);
    // LLVM's own gathers are branches, lane by lane, wherever it thinks the processor's slow.
    if (set.has_gathers) features.emplace_back("+fast-gather");
    if (set.has_gathers && !set.has_mask_registers) features.emplace_back("-avx512f");
    return {set, llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str(), llvm::join(features, ",")};
  }
  if (instruction_set.empty())
    throw Error(ErrorKind::Device, "the cpu device needs a processor with AVX2 and FMA, or with NEON");
  throw Error(
      ErrorKind::Device,
      fmt::format("this processor has no instruction set '{}'; samebits knows avx512, avx2 and neon", instruction_set));
}

}  // namespace samebits::codegen::simd
