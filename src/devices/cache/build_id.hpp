// Tells one build of samebits from another.
#pragma once

#include <string_view>

namespace samebits::devices {

/// The linker's hash of the program or library that holds this code, and with it every compiler that is linked
/// statically. Empty if it was linked without `--build-id`.
std::string_view build_id();

}  // namespace samebits::devices
