// The functions that printed WGSL calls.
#include "codegen/wgsl/prelude.hpp"

namespace samebits::codegen::wgsl {
namespace {

constexpr auto definitions = std::to_array<Definition>({
    {"at_run_time", R"(
// Among constants, an overflow, a zero divisor or an index out of range is an error, even if it is never reached.
fn at_run_time(a: u32) -> u32 { return a; }
)"},
    {"override_bits", "\nfn override_bits(a: f32) -> u32 { return bitcast<u32>(a); }\n"},
    {"umul_high", R"(
fn umul_high(a: u32, b: u32) -> u32 {
  let lower = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let upper = (a & 0xffffu) * (b >> 16u) + (lower & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (lower >> 16u) + (upper >> 16u);
}
)"},
    {"smul_high", R"(
fn smul_high(a: u32, b: u32) -> u32 { return umul_high(a, b) - (a >> 31u) * b - (b >> 31u) * a; }
)"},
    {"as_f32", "\nfn as_f32(a: u32) -> f32 { return bitcast<f32>(a); }\n"},
    {"opaque", R"(
// A float of which the compiler knows nothing, not even that it equals another operand.
fn opaque(a: u32, operand: u32) -> f32 { return bitcast<f32>(a ^ zeros()[operand]); }
)"},
    {"rounded", R"(
// The bits of a result, which the compiler can neither fuse nor reassociate with what uses them.
fn rounded(a: f32) -> u32 { return bitcast<u32>(a) ^ zeros().w; }
)"},
    {"from_unsigned", R"(
// Only the sum is rounded. SwiftShader's own conversion rounds twice.
fn from_unsigned(a: u32) -> f32 { return f32(i32(a >> 16u)) * 65536.0 + f32(i32(a & 0xffffu)); }
)"},
    {"workgroup_any", R"(
var<workgroup> votes: atomic<u32>;
var<workgroup> verdict: u32;

fn workgroup_any(a: bool, local_index: u32) -> bool {
  if a { atomicStore(&votes, 1u); }
  workgroupBarrier();
  if local_index == 0u { verdict = atomicExchange(&votes, 0u); }
  return workgroupUniformLoad(&verdict) != 0u;
}
)"},
    {"place_of", R"(
// Of a texel, from its number.
fn place_of(texel: u32, size: vec2<u32>) -> vec3<u32> {
  return vec3(texel % size.x, texel / size.x % size.y, texel / size.x / size.y);
}
)"},
    {"from_half", R"(
// The built-in conversions may flush a subnormal f16, and leave an infinite one undefined.
fn from_half(a: u32) -> f32 {
  let magnitude = a & 0x7fffu;
  var bits = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
  if magnitude < 0x400u { bits = bitcast<u32>(f32(magnitude) * 0x1p-24f); }
  return bitcast<f32>(bits | ((a >> 15u) << 31u));
}
)"},
    {"to_half", R"(
// Of an f32 that came from an f16, so that nothing is rounded.
fn to_half(a: f32) -> u32 {
  let magnitude = bitcast<u32>(a) & 0x7fffffffu;
  var bits = (magnitude - select(0x38000000u, 0x70000000u, magnitude >= 0x7f800000u)) >> 13u;
  if magnitude < 0x38800000u { bits = u32(abs(a) * 0x1p24f); }
  return bits | ((bitcast<u32>(a) >> 31u) << 15u);
}
)"},
});

}  // namespace

std::string prelude(Words& needed) { return needed_definitions(definitions, needed); }

}  // namespace samebits::codegen::wgsl
