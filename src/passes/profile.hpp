// What a device does exactly. Lowering uses nothing else of it, and builds the rest from that.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace samebits::passes {

/// How a device runs invocations.
enum class Execution : std::uint8_t {
  /// Each invocation is a thread that can branch by itself, and the device has barriers.
  Threads,
  /// One thread runs a whole workgroup, with a gang of invocations in the lanes of each vector.
  Lanes,
  /// Threads, under the rules of SPIR-V and WGSL.
  Shader,
};

/// By default, a device that has all of IEEE 754. "Exact" allows any NaN for a NaN. A feature of a float type counts
/// only together with the type itself.
struct Profile {
  Execution execution = Execution::Threads;
  std::uint32_t vector_lanes = 32;        ///< Of 32 bits each, in a vector register.
  std::uint32_t vector_registers = 32;    ///< How many of those there are.
  std::uint32_t workgroup_bytes = 16384;  ///< Lowering adds memory for speed alone only while all of it fits in this.

  /// fadd, fsub, fmul, fneg, fabs, comparisons, roundings to an integer and conversions to and from i32 are exact
  /// wherever no operand and no result is subnormal: infinities, NaNs and the signs of zeros included. Moving an f32
  /// (a bitcast, select, load or store) keeps all its bits, even a subnormal's. Without this, no float is left at all.
  bool f32 = true;
  /// Every exact f32 operation is also exact on subnormals.
  bool keeps_subnormals = true;
  /// Every exact f32 operation treats subnormals just as `Denormals::Flush` says, but for floor, ceil, fmin, fmax and
  /// the conversions to and from f64. In those, and everywhere with neither this nor the last, a subnormal operand or a
  /// result below 2^-126 may or may not count as a zero of its sign.
  bool flushes_subnormals = false;
  bool fma = true;  ///< The f32 fma is fused.
  /// The f32 fdiv is exact. If not, it may remain in a lowered kernel as a first guess, on which no bit depends.
  bool division = true;
  bool square_root = true;     ///< The f32 sqrt is exact.
  bool rsqrt_estimate = true;  ///< It is as good as operations.def asks.
  bool min_max = true;         ///< The f32 fmin and fmax are exact, on NaNs and the two zeros too.
  /// f16 can be moved, and converted to and from f32 exactly, its own subnormals included.
  bool f16 = true;

  /// As for f32, but with subnormals kept, and with exact conversions to and from f32 wherever the f32 is not
  /// subnormal. It counts only together with f32.
  bool f64 = true;
  bool f64_fma = true;
  bool f64_division = true;
  bool f64_square_root = true;
  bool fast_f64 = true;  ///< Its fma takes no more than a few of f32. No bit depends on this.

  bool i64 = true;
  bool i64_conversions = true;  ///< Those between i64 and the float types of the profile are exact.
  bool i64_atomics = true;
  bool narrow_integers = true;  ///< i8 and i16.
  bool subgroups = true;        ///< A subgroup is 32 consecutive invocations, with ballots and shuffles.

  bool operator==(const Profile&) const = default;
};

struct Feature {
  std::string_view name;
  bool Profile::* member;
};

/// Everything that a device may have or lack.
inline constexpr auto features = std::to_array<Feature>({
    {"f32", &Profile::f32},
    {"keeps-subnormals", &Profile::keeps_subnormals},
    {"flushes-subnormals", &Profile::flushes_subnormals},
    {"fma", &Profile::fma},
    {"division", &Profile::division},
    {"square-root", &Profile::square_root},
    {"rsqrt-estimate", &Profile::rsqrt_estimate},
    {"min-max", &Profile::min_max},
    {"f16", &Profile::f16},
    {"f64", &Profile::f64},
    {"f64-fma", &Profile::f64_fma},
    {"f64-division", &Profile::f64_division},
    {"f64-square-root", &Profile::f64_square_root},
    {"fast-f64", &Profile::fast_f64},
    {"i64", &Profile::i64},
    {"i64-conversions", &Profile::i64_conversions},
    {"i64-atomics", &Profile::i64_atomics},
    {"narrow-integers", &Profile::narrow_integers},
    {"subgroups", &Profile::subgroups},
});

/// The names of the profile's features, with commas between them, or "portable" if it has none.
std::string to_string(const Profile& profile);

/// Whether a device with the features of `device` gives the right bits for a kernel lowered for `wanted`.
bool satisfies(const Profile& device, const Profile& wanted);

struct NamedProfile {
  std::string_view name;
  std::string_view features;
};

/// The profiles that `emit` offers, the slowest first.
std::span<const NamedProfile> named_profiles();

/// The Shader profile with all that a list of named profiles and features gives, such as "portable" or "float,i64".
/// Throws a BadInput error that lists the choices.
Profile parse_profile(std::string_view text);

}  // namespace samebits::passes
