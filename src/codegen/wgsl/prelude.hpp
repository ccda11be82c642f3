// The functions that printed WGSL calls.
#pragma once

#include <string>

#include "codegen/text/names.hpp"

namespace samebits::codegen::wgsl {

/// Those that are `needed`, whose own words become needed too. They may mention `zeros`, a function of no arguments
/// that gives a vec4<u32>, which the caller must then define.
std::string prelude(Words& needed);

}  // namespace samebits::codegen::wgsl
