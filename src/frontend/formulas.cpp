// Builds the operations that the IR does not have from those that it has.
#include "frontend/formulas.hpp"

#include <cmath>

namespace samebits::frontend {
namespace {

Matrix without(Matrix matrix, std::ptrdiff_t column, std::ptrdiff_t row) {
  matrix.erase(matrix.begin() + column);
  for (Values& rest : matrix) rest.erase(rest.begin() + row);
  return matrix;
}

int exponent_bias(Type type) { return static_cast<int>(ir::infinity(type) >> ir::fraction_width(type)) / 2; }

/// For an i32 exponent in the normal range.
Value power_of_two(Emitter& b, Type type, Value exponent) {
  const Value biased =
      b.resize(b(Op::Add, exponent, b.i32(exponent_bias(type))), ir::integer_type(ir::bit_width(type)));
  return b.reinterpret(b(Op::Shl, biased, b.integer_like(biased, ir::fraction_width(type))), type);
}

Value clamp_integer(Emitter& b, Value x, int low, int high) {
  return b(Op::SMin, b(Op::SMax, x, b.integer_like(x, low)), b.integer_like(x, high));
}

double largest_normalized(Type type, bool is_signed) {
  return static_cast<double>(ir::all_ones(type) >> (is_signed ? 1 : 0));
}

}  // namespace

Matrix columns_of(const Values& scalars, std::size_t columns) {
  Matrix matrix(columns);
  for (std::size_t i = 0; i < scalars.size(); ++i) matrix[i * columns / scalars.size()].push_back(scalars[i]);
  return matrix;
}

Matrix transposed(const Matrix& matrix) {
  Matrix rows(matrix.front().size());
  for (const Values& column : matrix)
    for (std::size_t row = 0; row < column.size(); ++row) rows[row].push_back(column[row]);
  return rows;
}

Values scalars_of(const Matrix& matrix) {
  Values scalars;
  for (const Values& column : matrix) scalars.insert(scalars.end(), column.begin(), column.end());
  return scalars;
}

Value dot(Emitter& b, const Values& x, const Values& y) {
  Value sum = b(Op::FMul, x[0], y[0]);
  for (std::size_t i = 1; i < x.size(); ++i) sum = b(Op::Fma, x[i], y[i], sum);
  return sum;
}

Values scaled(Emitter& b, const Values& x, Value factor) {
  return each([&](Value component) { return b(Op::FMul, component, factor); }, x);
}

Value determinant(Emitter& b, const Matrix& matrix) {
  if (matrix.size() == 1) return matrix[0][0];
  const auto term = [&](int row) { return b(Op::FMul, matrix[0][row], determinant(b, without(matrix, 0, row))); };
  Value sum = term(0);
  for (int row = 1; row < std::ssize(matrix); ++row) sum = b(row % 2 == 0 ? Op::FAdd : Op::FSub, sum, term(row));
  return sum;
}

Matrix inverse(Emitter& b, const Matrix& matrix) {
  const Value divisor = determinant(b, matrix);
  Matrix result(matrix.size());
  for (int column = 0; column < std::ssize(matrix); ++column) {
    for (int row = 0; row < std::ssize(matrix); ++row) {
      const Value minor = determinant(b, without(matrix, row, column));
      result[column].push_back(b(Op::FDiv, (row + column) % 2 == 0 ? minor : b(Op::FNeg, minor), divisor));
    }
  }
  return result;
}

Value clamp(Emitter& b, Value x, double low, double high) {
  return b(Op::FMin, b(Op::FMax, x, b.real_like(x, low)), b.real_like(x, high));
}

Value is_infinite(Emitter& b, Value x) { return b(Op::FEq, b(Op::FAbs, x), b.real_like(x, INFINITY)); }

Value has_sign_bit(Emitter& b, Value x) {
  const Value bits = b.bits_of(x);
  return b(Op::SLt, bits, b.integer_like(bits, 0));
}

std::pair<Value, Value> modf(Emitter& b, Value x) {
  const Value whole = b(Op::Trunc, x);
  const Value difference = b(Op::FAbs, b(Op::FSub, x, whole));
  const Value fraction = b(Op::Select, is_infinite(b, x), b.real_like(x, 0), difference);
  // The whole part has the sign of x, unless that is a NaN.
  const Value is_negative = has_sign_bit(b, whole);
  return {b(Op::Select, is_negative, b(Op::FNeg, fraction), fraction), whole};
}

std::pair<Value, Value> frexp(Emitter& b, Value x) {
  const Type type = b.type(x);
  const int shift = static_cast<int>(ir::fraction_width(type));
  const int bias = exponent_bias(type);
  const Value is_subnormal = b(Op::FLt, b(Op::FAbs, x), b.constant(type, ir::smallest_normal(type)));
  const Value normal = b(Op::FMul, x, b(Op::Select, is_subnormal, b.real(type, std::ldexp(1, shift)), b.real(type, 1)));

  const Value bits = b.bits_of(normal);
  const Value exponent_bits = b(Op::And, bits, b.integer_like(bits, ir::infinity(type)));
  const Value field = b.resize(b(Op::LShr, exponent_bits, b.integer_like(bits, shift)), Type::I32);
  const Value is_ordinary = b(Op::ULt, b(Op::Sub, field, b.i32(1)), b.i32(2 * bias));
  const Value significand =
      b(Op::Or, b(Op::Xor, bits, exponent_bits), b.integer_like(bits, ir::from_double(type, 0.5)));
  const Value exponent = b(Op::Sub, field, b(Op::Select, is_subnormal, b.i32(bias - 1 + shift), b.i32(bias - 1)));
  const Value result = b(Op::Select, is_ordinary, b.reinterpret(significand, type), normal);
  return {result, b(Op::Select, is_ordinary, exponent, b.i32(0))};
}

// Three factors span the whole range. A step down stops a full significand short of the subnormals, so if its product
// is rounded, the next factor takes that to zero: no result is rounded twice.
Value ldexp(Emitter& b, Value x, Value exponent) {
  const Type type = b.type(x);
  if (b.type(exponent) == Type::I64) exponent = clamp_integer(b, exponent, -4096, 4096);
  exponent = b.resize(exponent, Type::I32, true);
  if (type == Type::F16) {
    const Value wide = b.float_to(x, Type::F32);
    return b.float_to(b(Op::FMul, wide, power_of_two(b, Type::F32, clamp_integer(b, exponent, -64, 64))), type);
  }

  const int highest = exponent_bias(type);
  const int lowest = 1 - highest;
  const Value step_down = b.i32(lowest + ir::fraction_width(type) + 1);
  for (int i = 0; i < 2; ++i) {
    const Value down = b(Op::Select, b(Op::SLt, exponent, b.i32(lowest)), step_down, b.i32(0));
    const Value step = b(Op::Select, b(Op::SLt, b.i32(highest), exponent), b.i32(highest), down);
    x = b(Op::FMul, x, power_of_two(b, type, step));
    exponent = b(Op::Sub, exponent, step);
  }
  return b(Op::FMul, x, power_of_two(b, type, clamp_integer(b, exponent, lowest, highest)));
}

Value highest_bit(Emitter& b, Value x) { return b(Op::Sub, b.integer_like(x, b.width(x) - 1), b(Op::Clz, x)); }

Value lowest_bit(Emitter& b, Value x) { return highest_bit(b, b(Op::And, x, b(Op::Sub, b.integer_like(x, 0), x))); }

Values repack(Emitter& b, const Values& scalars, Type to) {
  const unsigned from_width = b.width(scalars.front());
  const unsigned to_width = ir::bit_width(to);
  if (from_width == to_width) return each([&](Value x) { return b.reinterpret(x, to); }, scalars);

  const Type integer = ir::integer_type(to_width);
  const auto shifted = [&](Op op, Value x, unsigned count) {
    return count == 0 ? x : b(op, x, b.integer_like(x, count));
  };
  Values packed;
  unsigned position = 0;
  for (const Value scalar : scalars) {
    const Value bits = b.bits_of(scalar);
    if (to_width < from_width) {
      for (unsigned low = 0; low < from_width; low += to_width)
        packed.push_back(b.resize(shifted(Op::LShr, bits, low), integer));
      continue;
    }
    const Value piece = shifted(Op::Shl, b.resize(bits, integer), position);
    if (position == 0)
      packed.push_back(piece);
    else
      packed.back() = b(Op::Or, packed.back(), piece);
    position = (position + from_width) % to_width;
  }
  return repack(b, packed, to);
}

Value to_normalized(Emitter& b, Value x, Type to, bool is_signed) {
  const Value product =
      b(Op::FMul, clamp(b, x, is_signed ? -1 : 0, 1), b.real_like(x, largest_normalized(to, is_signed)));
  return b.resize(b.convert(Op::FToS, Type::I32, b(Op::Round, product)), to);
}

Value from_normalized(Emitter& b, Value integer, bool is_signed) {
  const Value real = b.convert(is_signed ? Op::SToF : Op::UToF, Type::F32, integer);
  const Value quotient = b(Op::FDiv, real, b.real(Type::F32, largest_normalized(b.type(integer), is_signed)));
  return is_signed ? b(Op::FMax, quotient, b.real(Type::F32, -1)) : quotient;
}

}  // namespace samebits::frontend
