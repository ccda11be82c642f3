// How types, constants and pure operations are written in WGSL.
#include "codegen/wgsl/spelling.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "codegen/text/names.hpp"

namespace samebits::codegen::wgsl {
namespace {

using ir::Op;
using ir::Type;

/// The keywords and reserved words of the WGSL specification.
constexpr std::string_view reserved =
    "_ alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if "
    "let loop override requires return struct switch true var while NULL Self abstract active alignas alignof as asm "
    "asm_fragment async attribute auto await become binding_array cast catch class co_await co_return co_yield "
    "coherent "
    "column_major common compile compile_fragment concept const_cast consteval constexpr constinit crate debugger "
    "decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough "
    "filter final finally friend from fxgroup get goto groupshared highp impl implements import inline instanceof "
    "interface layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept "
    "noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package packoffset "
    "partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref regardless "
    "register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert "
    "static_cast std subroutine super target template this thread_local throw trait try type typedef typeid typename "
    "typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield";

/// {0}, {1} and {2} are the operands, and {3} has the bits of the result's type set.
std::string_view pattern(Op op, bool is_on_bool) {
  // clang-format off
  switch (op) {
    case Op::Add:        return "{0} + {1}";
    case Op::Sub:        return "{0} - {1}";
    case Op::Mul:        return "{0} * {1}";
    case Op::UMulHigh:   return "umul_high({0}, {1})";
    case Op::SMulHigh:   return "smul_high({0}, {1})";
    case Op::UDiv:       return "{0} / {1}";
    case Op::SDiv:       return "u32(i32({0}) / i32({1}))";
    case Op::URem:       return "{0} % {1}";
    // A signed % may become SPIR-V's OpSRem, which Vulkan leaves undefined for negative operands.
    case Op::SRem:       return "{0} - u32(i32({0}) / i32({1})) * {1}";
    case Op::UMin:       return "min({0}, {1})";
    case Op::UMax:       return "max({0}, {1})";
    case Op::SMin:       return "u32(min(i32({0}), i32({1})))";
    case Op::SMax:       return "u32(max(i32({0}), i32({1})))";

    case Op::And:        return "{0} & {1}";
    case Op::Or:         return "{0} | {1}";
    case Op::Xor:        return is_on_bool ? "{0} != {1}" : "{0} ^ {1}";
    case Op::Not:        return is_on_bool ? "!{0}" : "~{0}";
    case Op::Shl:        return "{0} << {1}";
    case Op::LShr:       return "{0} >> {1}";
    case Op::AShr:       return "u32(i32({0}) >> {1})";
    case Op::PopCount:   return "countOneBits({0})";
    case Op::Clz:        return "countLeadingZeros({0})";
    case Op::BitReverse: return "reverseBits({0})";

    case Op::Eq:         return "{0} == {1}";
    case Op::Ne:         return "{0} != {1}";
    case Op::ULt:        return "{0} < {1}";
    case Op::ULe:        return "{0} <= {1}";
    case Op::SLt:        return "i32({0}) < i32({1})";
    case Op::SLe:        return "i32({0}) <= i32({1})";

    case Op::Select:     return "select({2}, {1}, {0})";
    case Op::Bitcast:    return "{0}";
    case Op::ZExt:       return "{0}";
    case Op::Wrap:       return "{0} & {3:#x}u";
    case Op::FNeg:       return "{0} ^ 0x80000000u";
    case Op::FAbs:       return "{0} & 0x7fffffffu";

    case Op::FAdd:       return "rounded({0} + {1})";
    case Op::FSub:       return "rounded({0} - {1})";
    case Op::FMul:       return "rounded({0} * {1})";
    case Op::FDiv:       return "rounded({0} / {1})";
    case Op::Sqrt:       return "rounded(sqrt({0}))";
    case Op::Fma:        return "rounded(fma({0}, {1}, {2}))";
    case Op::Floor:      return "rounded(floor({0}))";
    case Op::Ceil:       return "rounded(ceil({0}))";
    case Op::Trunc:      return "rounded(trunc({0}))";
    case Op::Round:      return "rounded(round({0}))";
    case Op::FEq:        return "{0} == {1}";
    case Op::FNe:        return "!({0} == {1})";  // naga's != is false for a NaN.
    case Op::FLt:        return "{0} < {1}";
    case Op::FLe:        return "{0} <= {1}";
    case Op::UToF:       return "rounded(from_unsigned({0}))";
    case Op::SToF:       return "rounded(f32(i32({0})))";
    case Op::FToU:       return "u32({0})";
    case Op::FToS:       return "u32(i32({0}))";
    case Op::RsqrtEstimate: return "rounded(inverseSqrt({0}))";

    default: throw std::logic_error(fmt::format("{} has not been lowered for WGSL", ir::name(op)));
  }
  // clang-format on
}

}  // namespace

std::string_view type_name(Type type) {
  if (ir::bit_width(type) > 32) throw std::logic_error(fmt::format("{} has not been lowered for WGSL", ir::name(type)));
  return type == Type::Bool ? "bool" : "u32";
}

std::string literal(Type type, ir::Bits bits) {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (type == Type::F32) return fmt::format("{:#x}u /* {} */", bits, static_cast<float>(ir::to_double(type, bits)));
  return bits < 0x10000 ? fmt::format("{}u", bits) : fmt::format("{:#x}u", bits);
}

std::string expression(Op op, ir::Typing typing, std::span<const std::string> operands) {
  type_name(typing.operand);  // No wide type may pass for a u32.
  type_name(typing.result);
  const auto operand = [&](std::size_t n) { return n < operands.size() ? operands[n] : ""; };
  return fmt::format(fmt::runtime(pattern(op, typing.operand == Type::Bool)), operand(0), operand(1), operand(2),
                     ir::all_ones(typing.result));
}

bool is_identifier(std::string_view name) {
  Words taken;
  add_words(reserved, taken);
  Words words;
  add_words(name, words);
  return words.contains(name) && !taken.contains(name) && !name.starts_with("__") && (name[0] < '0' || name[0] > '9');
}

}  // namespace samebits::codegen::wgsl
