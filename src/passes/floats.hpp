// The float stage of lowering, and its passes. docs/profiles.md explains the routes that they choose from.
#pragma once

#include "passes/library.hpp"
#include "passes/profile.hpp"

namespace samebits::passes {

/// Leaves only float types and operations that the profile has, and only where the device does them exactly. Atomics
/// are then on integers, and NaNs mended. It may bring in integers of any width, and edge cases for `guard_edge_cases`.
ir::Kernel lower_floats(const ir::Kernel& kernel, const Library& library, Profile profile);

/// Whether the device has an Arithmetic operation, exact but perhaps for f32 subnormals.
bool is_native(ir::Op op, ir::Typing typing, const Profile& profile);

/// Whether an elementary function is estimated in pairs of floats, and left to integers where that does not settle it.
/// Like integers alone, that is right whatever the device does with subnormals.
bool has_pair_route(ir::Op op, ir::Type type, const Profile& profile);

/// Whether it is computed with the device's floats throughout.
bool has_float_route(ir::Op op, ir::Type type, const Profile& profile);

/// For a device that does not keep subnormals: runs f32 operations natively wherever that gives the right bits, and in
/// software elsewhere.
ir::Kernel guard_subnormals(const ir::Kernel& kernel, const Library& library, const Profile& profile);

/// Replaces each elementary function by its routine. `denormals` is the mode that the user chose.
ir::Kernel inline_elementary(const ir::Kernel& kernel, const Library& library, const Profile& profile,
                             ir::Denormals denormals);

/// Replaces each Arithmetic operation that is not native by a checked guess, or by software.
ir::Kernel replace_missing_operations(const ir::Kernel& kernel, const Library& library, const Profile& profile);

/// Runs several rounds of a loop as one, where their rare paths or their loads can then share a branch.
ir::Kernel jam_loops(const ir::Kernel& kernel);

/// Brings the branches to routines together, and for threads puts them behind one branch.
ir::Kernel defer_rare_paths(ir::Kernel kernel, Execution execution);

/// Turns each float type that the profile lacks into the integer type of its width. No arithmetic may be left on it.
ir::Kernel erase_float_types(ir::Kernel kernel, const Profile& profile);

}  // namespace samebits::passes
