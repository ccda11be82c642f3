// The elementary functions, correctly rounded, from MPFR.
#pragma once

#include <span>

#include "ir/operation.hpp"

namespace samebits::reference {

/// What `ir::evaluate` is to the other pure operations. `type` is f16 or f32.
ir::Bits elementary(ir::Op op, ir::Type type, std::span<const ir::Bits> operands, ir::Denormals denormals);

}  // namespace samebits::reference
