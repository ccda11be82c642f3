// The float stage, top to bottom.
#include "passes/floats.hpp"

#include <algorithm>

#include "passes/lower.hpp"
#include "passes/passes.hpp"

namespace samebits::passes {

using namespace ir;

bool is_native(Op op, Typing typing, const Profile& profile) {
  const auto involves = [&](Type type) { return typing.operand == type || typing.result == type; };
  if (!profile.f32 || (involves(Type::F16) && !profile.f16) || (involves(Type::F64) && !profile.f64)) return false;
  if (involves(Type::I64)) return profile.i64_conversions;
  const bool is_double = involves(Type::F64);
  if (op == Op::Fma) return is_double ? profile.f64_fma : profile.fma;
  if (op == Op::FDiv) return is_double ? profile.f64_division : profile.division;
  if (op == Op::Sqrt) return is_double ? profile.f64_square_root : profile.square_root;
  return true;
}

bool has_pair_route(Op op, Type type, const Profile& profile) {
  using enum Op;
  const bool prefers_f64 = profile.f64 && profile.f64_fma && profile.fast_f64;
  return type == Type::F32 && profile.f32 && profile.fma && !prefers_f64 &&
         std::ranges::count(std::array{Sin, Cos, Exp, Exp2, Log, Log2, Pow}, op) != 0;
}

bool has_float_route(Op op, Type type, const Profile& profile) {
  if (has_pair_route(op, type, profile)) return false;
  if (op == Op::Rsqrt)
    return profile.f32 && profile.fma && profile.rsqrt_estimate && (type == Type::F32 || profile.f16);
  return profile.f64 && profile.f64_fma;
}

Kernel lower_floats(const Kernel& kernel, const Library& library, Profile profile) {
  profile.f16 &= profile.f32;
  profile.f64 &= profile.f32;
  profile.i64_conversions &= profile.i64;

  // NaNs come first, because what follows looks at bits.
  Kernel k = mend_nans(lower_float_atomics(kernel));
  const bool keeps = kernel.denormals == Denormals::Preserve;
  if (profile.f32 && !profile.keeps_subnormals) {
    // Not `simplify`, which could turn a missing operation, and so one with no guard, into a native one.
    k = remove_dead_code(promote_variables(guard_subnormals(k, library, profile)));
  } else if (profile.f32 && !keeps) {
    k = flush_subnormals(k);
  }
  if (profile.f32 && profile.fma && profile.execution != Execution::Lanes) k = jam_loops(k);
  // No f16 is near the subnormals of f32, and `guard_subnormals` has seen to the elementary functions as a whole.
  k = widen_halves(inline_elementary(k, library, profile, kernel.denormals));
  k = clean_up(erase_float_types(replace_missing_operations(k, library, profile), profile));
  return defer_rare_paths(std::move(k), profile.execution);
}

}  // namespace samebits::passes
