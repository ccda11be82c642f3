// Checks a module against the rules of SPIR-V for Vulkan, which the importer then relies on.
#pragma once

#include "frontend/module.hpp"

namespace samebits::frontend {

/// Whether `validate` hides a capability and all that it allows, as too new for the validator and harmless.
bool is_hint(spv::Capability capability);

/// Throws the first fault that SPIRV-Tools' validator finds.
void validate(const Module& module, Id entry_function);

}  // namespace samebits::frontend
