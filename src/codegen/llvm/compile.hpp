// A kernel as machine code for a processor with vector instructions.
#pragma once

#include <string>

#include "codegen/llvm/target.hpp"
#include "ir/dispatch.hpp"
#include "ir/kernel.hpp"

namespace samebits::codegen::simd {

/// Runs one workgroup. `scratch` is aligned to 64 bytes, may hold anything, and is this thread's alone meanwhile.
using WorkgroupFunction = void(const ir::Argument* arguments, const ir::Groups* count, const ir::Groups* id,
                               std::byte* scratch);

inline constexpr std::string_view workgroup_symbol = "samebits_workgroup";
inline constexpr std::string_view scratch_symbol = "samebits_scratch_bytes";  ///< A 64-bit constant.

/// An object file that defines both symbols, from a kernel that was lowered for Execution::Lanes.
std::string compile(const ir::Kernel& kernel, std::uint32_t gang_lanes, const Target& target);

/// Makes LLVM ready to generate and load code for the host. Any number of calls, from any thread, do so once.
void initialize_llvm();

}  // namespace samebits::codegen::simd
