// The built-in inputs of a compute shader.
#pragma once

#include "frontend/emitter.hpp"
#include "frontend/module.hpp"

namespace samebits::frontend {

/// The scalars of gl_GlobalInvocationID and its like.
Values built_in(Emitter& b, spv::BuiltIn which);

/// A bit for each lane up to this invocation's own, which is included or not.
Value lanes_below(Emitter& b, bool inclusive);

/// A ballot as a shader sees it: 128 bits, of which the first 32 can be set.
Values wide_ballot(Emitter& b, Value lanes);

}  // namespace samebits::frontend
