// The files of --in.
#pragma once

#include <filesystem>

#include "cli/content.hpp"

namespace samebits::cli {

/// Reads the header of a .npy or PNG file, or takes any other as raw bytes, and checks that it suits the binding. The
/// rest is read by `Content::write`.
Content open_input(const Binding& binding, const std::filesystem::path& path);

}  // namespace samebits::cli
