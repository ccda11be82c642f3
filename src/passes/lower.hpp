// From a kernel as the user wrote it to one that a writer only has to print.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::passes {

/// How a device runs invocations.
enum class Execution : std::uint8_t {
  /// Each invocation is a thread that can branch by itself, and the device has barriers.
  Threads,
  /// One thread runs a whole workgroup, with a gang of invocations in the lanes of each vector.
  Lanes,
};

/// What lowering needs to know of a device.
struct Profile {
  Execution execution = Execution::Threads;
  std::uint32_t vector_lanes = 32;      ///< Of 32 bits each, in a vector register.
  std::uint32_t vector_registers = 32;  ///< How many of those there are.
};

struct Lowered {
  ir::Kernel kernel;
  std::uint32_t gang_lanes = 0;  ///< 32 for Threads, and wherever the kernel has subgroup operations.
  /// For Threads: the invocations to launch in a one-dimensional workgroup. With subgroup operations, it is the
  /// kernel's own number rounded up to whole gangs.
  std::uint32_t threads = 0;
};

/// Lowers a specialized kernel. `routines` is the library that kernels/routines.comp makes. The result has the same
/// bindings in the same order, and a writer may rely on all of this:
///
/// - The only queries are gang, gang_lane, group_id, group_count, size and image_shape.
/// - An access whose guard holds is inside its memory. Atomics are on integers.
/// - Workgroup memory is zeroed by the kernel's own code, and so is private memory: there is no clear.
/// - Every invocation of the workgroup reaches each barrier and workgroup_any together, and every lane of a gang each
///   Subgroup operation. There is no reduce or scan. A shuffle moves an i32, from a lane below 32.
/// - f16 is only loaded, stored, selected, bit-cast, and converted to and from f32.
/// - There is no Elementary operation but rsqrt_estimate, and no fmin or fmax. Subnormals are preserved.
/// - Arithmetic, fneg and fabs may give any NaN for a NaN: wherever its bits can be seen, the kernel mends them.
/// - No divisor is zero, no signed division overflows, and a shift count is below the width.
/// - Accesses that could be merged are adjacent (see ir/access_run.hpp).
/// - The operand of ftos and ftou is in range, and integers are converted to and from floats at 32 or 64 bits.
///
/// For Lanes, the body is the program of a whole workgroup: it has no gang, barrier or workgroup_any, all its branches
/// are uniform, and a private array has a copy of each element for each lane.
Lowered lower(const ir::Kernel& kernel, const ir::Kernel& routines, const Profile& profile);

/// The same program with its variables in SSA form and its dead and repeated work gone. It need not be specialized.
ir::Kernel clean_up(ir::Kernel kernel);

}  // namespace samebits::passes
