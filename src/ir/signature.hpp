// The types that a row of the operation table takes.
#pragma once

#include <vector>

#include "ir/operation.hpp"

namespace samebits::ir {

/// Whether a conversion may go from `T` to `U`.
bool converts(const Signature& signature, Type from, Type to);

/// The type that a letter of a signature stands for, where T is `typing.operand` and U is `typing.result`.
Type type_of(char letter, Typing typing);

/// Each choice of T, with each type that the result can then have. None if the signature has no T.
std::vector<Typing> typings(const Signature& signature);

/// Whether an atomic, reduce or scan on `type` may have `combine` as its attribute.
bool takes_combine(Op op, Op combine, Type type);

}  // namespace samebits::ir
