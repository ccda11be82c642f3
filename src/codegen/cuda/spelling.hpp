// How types, constants and users' names are written in CUDA and HIP.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace samebits::codegen::cuda {

/// Integers are held unsigned, so that they wrap.
std::string_view type_name(ir::Type type);

/// The integer type that holds the bits of a float. Any other type is its own.
ir::Type bits_type(ir::Type type);
/// An expression of `type` as one of `bits_type(type)`, and back.
std::string to_bits(ir::Type type, const std::string& expression);
std::string from_bits(ir::Type type, const std::string& expression);

/// An expression of exactly that type and those bits.
std::string literal(ir::Type type, ir::Bits bits);

/// Such as m2_tile and r0_outlined_exp. The prefix makes each unique, and keeps it clear of keywords and macros.
std::string memory_name(const ir::Kernel& kernel, ir::MemoryId memory);
std::string routine_name(const ir::Kernel& kernel, ir::RoutineId routine);

/// An image's shape is in four parameters, named after the image and these.
inline constexpr std::array shape_names = {"width", "height", "depth", "format"};

/// Users' text as it may stand in a `//` comment, which it can then neither end nor extend.
std::string comment_text(std::string_view text);

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

}  // namespace samebits::codegen::cuda
