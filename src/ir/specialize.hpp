// Gives the specialization constants of a kernel their values.
#pragma once

#include <map>

#include "ir/kernel.hpp"

namespace samebits::ir {

/// The same kernel with no specializations and an empty preamble: each of their values has become a constant, from
/// `chosen` (by id) or else its default. Refuses a workgroup or an array that is then past its limit.
Kernel specialize(Kernel kernel, const std::map<std::uint32_t, Bits>& chosen = {});

}  // namespace samebits::ir
