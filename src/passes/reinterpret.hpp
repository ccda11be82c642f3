// Moves bits from one type to another, for the passes that keep a value in a type that is not its own.
#pragma once

#include "ir/builder.hpp"

namespace samebits::passes {

/// The bits of `x`, cut off or filled with zeros, as a `to`. A bool is the number 0 or 1.
inline ir::Value reinterpret(ir::Builder& b, ir::Value x, ir::Type to) {
  using enum ir::Op;
  using ir::Type;
  const Type from = b.type(x);
  if (from == to) return x;
  if (from == Type::Bool) return reinterpret(b, b(Select, x, b.i32(1), b.i32(0)), to);
  if (is_float(from)) return reinterpret(b, b.convert(Bitcast, ir::integer_type(bit_width(from)), x), to);
  if (to == Type::Bool) return b(Ne, x, b.zero(from));
  if (is_float(to)) return b.convert(Bitcast, to, reinterpret(b, x, ir::integer_type(bit_width(to))));
  return b.convert(bit_width(to) > bit_width(from) ? ZExt : Wrap, to, x);
}

}  // namespace samebits::passes
