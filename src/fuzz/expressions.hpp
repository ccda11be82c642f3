// Random computations: rows of the operation table, conditions, and indices in the shapes that compilers recognise.
#pragma once

#include <initializer_list>

#include "fuzz/draft.hpp"

namespace samebits::fuzz {

/// One instruction from the rows of these kinds, on values that are on offer. Sometimes nothing.
std::optional<Value> random_operation(Draft& draft, std::initializer_list<ir::Kind> kinds);

/// Any that an atomic, reduce or scan may have.
Op random_combine(Random& random, Op op, Type type);

Value random_query(Draft& draft);

/// Usually true for some invocations or iterations and false for others.
Value random_condition(Draft& draft, Spread spread);
/// Usually false for most.
Value rare_condition(Draft& draft, Spread spread);

/// An index into `count` elements. It is often in range, and often just outside or far outside.
Value random_index(Draft& draft, std::uint32_t count, Spread spread = Spread::Any);
/// An index that is below `count`, which is not zero.
Value bounded_index(Draft& draft, std::uint32_t count, Spread spread = Spread::Any);

}  // namespace samebits::fuzz
