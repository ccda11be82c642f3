// Checks that a kernel is well formed.
#pragma once

#include "ir/kernel.hpp"

namespace samebits::ir {

/// A source kernel is what users and the front end write. A lowered one may also hold the operations that only lowering
/// makes, and be past the limits on size and nesting.
enum class Stage : std::uint8_t { Source, Lowered };

/// Throws a BadInput error that names the first broken rule and its line. Everything else in samebits may assume a
/// kernel that passes.
void verify(const Kernel& kernel, Stage stage = Stage::Source);

}  // namespace samebits::ir
