// Which types a shader has, and which of them stand in for the others.
#pragma once

#include <vector>

#include "ir/type.hpp"
#include "passes/profile.hpp"

namespace samebits::passes {

inline bool has_type(const Profile& profile, ir::Type type) {
  using enum ir::Type;
  return type == Bool || type == I32 || (type == F32 && profile.f32) || (type == I64 && profile.i64) ||
         (type == F64 && profile.f64);
}

/// The types that hold the bits of a `type`: one, or else the low and the high word.
inline std::vector<ir::Type> holders(const Profile& profile, ir::Type type) {
  using enum ir::Type;
  if (has_type(profile, type)) return {type};
  if (bit_width(type) <= 32) return {I32};
  if (profile.i64) return {I64};
  return {I32, I32};
}

}  // namespace samebits::passes
