// Rounds to odd: of the two floats around an inexact value, it takes the one whose last bit is set. Narrowing that by
// two bits or more gives what rounding the value directly would (Boldo and Melquiond, 2008).
#pragma once

#include "ir/builder.hpp"

namespace samebits::passes {

/// x + y. Its product with its own rounding error must not underflow.
ir::Value sum_to_odd(ir::Builder& b, ir::Value x, ir::Value y);

/// An f64 as an f32.
ir::Value narrow_to_odd(ir::Builder& b, ir::Value x);

}  // namespace samebits::passes
