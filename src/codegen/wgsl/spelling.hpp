// How types, constants and pure operations are written in WGSL.
//
// Every value but a bool is held as a u32, a float as its bits. So any float has a literal, a move keeps every bit, and
// the compiler sees a float only inside the one operation that needs it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace samebits::codegen::wgsl {

std::string_view type_name(ir::Type type);
std::string literal(ir::Type type, ir::Bits bits);

/// An Exact or Arithmetic operation, or rsqrt_estimate. The operands of the last two kinds, if they are floats, are
/// given as f32; the result is held as usual.
std::string expression(ir::Op op, ir::Typing typing, std::span<const std::string> operands);

/// Whether a name may be declared.
bool is_identifier(std::string_view name);

}  // namespace samebits::codegen::wgsl
