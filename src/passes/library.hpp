// Where lowering finds the routines that are written in GLSL, under kernels/.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace samebits::passes {

/// Gives a kernel whose last routine is the function `name` of kernels/MODULE.comp, as `frontend::builtin_routine`
/// does. It is asked only for what a kernel needs.
using Library = std::function<ir::Kernel(std::string_view module, const std::string& name)>;

}  // namespace samebits::passes
