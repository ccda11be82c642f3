// What the subgroup operations compute.
#pragma once

#include <span>

#include "reference/invocation.hpp"
#include "reference/registers.hpp"

namespace samebits::reference {

/// Runs a ballot, shuffle, reduce or scan for the active invocations of one subgroup.
void run_in_subgroup(const ir::Kernel& kernel, const ir::Instruction& instruction, std::span<const Invocation> active,
                     Registers& registers);

}  // namespace samebits::reference
