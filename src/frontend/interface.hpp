// What a kernel shows the host: its bindings, its workgroup size and its float modes.
#pragma once

#include "frontend/importer.hpp"

namespace samebits::frontend {

/// Makes the kernel's first memories. `functions` are those that the entry point can reach.
void declare_bindings(Importer& in, std::span<const Function* const> functions);

void apply_execution_modes(Importer& in, Id entry_function);

}  // namespace samebits::frontend
