// The formulas that docs/semantics.md gives for operations which the IR does not have. Each step rounds once.
#pragma once

#include <utility>

#include "frontend/emitter.hpp"

namespace samebits::frontend {

/// A list of columns.
using Matrix = std::vector<Values>;

Matrix columns_of(const Values& scalars, std::size_t columns);
Matrix transposed(const Matrix& matrix);
Values scalars_of(const Matrix& matrix);

Value dot(Emitter& b, const Values& x, const Values& y);
Values scaled(Emitter& b, const Values& x, Value factor);
Value determinant(Emitter& b, const Matrix& matrix);
Matrix inverse(Emitter& b, const Matrix& matrix);

Value clamp(Emitter& b, Value x, double low, double high);
Value is_infinite(Emitter& b, Value x);
/// Whether the top bit is set, of a float or an integer.
Value has_sign_bit(Emitter& b, Value x);

/// The fraction and the whole part, both with the sign of x.
std::pair<Value, Value> modf(Emitter& b, Value x);
/// The significand and an i32 exponent.
std::pair<Value, Value> frexp(Emitter& b, Value x);
Value ldexp(Emitter& b, Value x, Value exponent);

/// The number of the lowest or highest set bit, or -1.
Value lowest_bit(Emitter& b, Value x);
Value highest_bit(Emitter& b, Value x);

/// The same bits as scalars of another width, the low ones first.
Values repack(Emitter& b, const Values& scalars, Type to);

/// From an f32 to a unorm or snorm integer of type `to`, and back.
Value to_normalized(Emitter& b, Value x, Type to, bool is_signed);
Value from_normalized(Emitter& b, Value integer, bool is_signed);

}  // namespace samebits::frontend
