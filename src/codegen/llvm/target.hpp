// The processors that the LLVM writer can write for.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace samebits::codegen::simd {

/// All that differs between vector instruction sets. Everything else is one code path.
struct InstructionSet {
  std::string_view name;
  std::string_view features;  ///< That it needs, as LLVM names them, with commas between.
  std::uint32_t lanes;        ///< Of 32 bits.
  std::uint32_t registers;
  bool has_mask_registers;          ///< And with them scatters, and masked accesses at no cost.
  bool has_gathers;                 ///< And masked accesses of 32 and 64 bits.
  std::string_view rsqrt_estimate;  ///< The intrinsic.
  int newton_steps;                 ///< That bring its error below 2^-21.
};

/// The best first.
inline constexpr std::array<InstructionSet, 3> instruction_sets = {{
    {"avx512", "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl", 16, 32, true, true, "llvm.x86.avx512.rsqrt14.ps.512",
     1},
    {"avx2", "avx2,fma,f16c", 8, 16, false, true, "llvm.x86.avx.rsqrt.ps.256", 1},
    {"neon", "neon", 4, 32, false, false, "llvm.aarch64.neon.frsqrte.v4f32", 2},
}};

struct Target {
  InstructionSet instruction_set;
  std::string triple;
  std::string processor;
  std::string features;
};

/// This machine, with the named instruction set or else its best. Throws an ErrorKind::Device if it has no such set.
Target host_target(std::string_view instruction_set = {});

}  // namespace samebits::codegen::simd
