// The functions through which one text means the same to CUDA and to HIP.
#pragma once

#include <string>
#include <string_view>

namespace samebits::codegen::cuda {

/// The types and macros, and those functions that `code` names, directly or through one another. They use the constant
/// `threads`, which must come before them.
std::string prelude(std::string_view code);

}  // namespace samebits::codegen::cuda
