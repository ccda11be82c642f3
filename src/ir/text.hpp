// The text form of the IR. docs/ir.md gives its grammar.
#pragma once

#include <string>
#include <string_view>

#include "ir/kernel.hpp"
#include "ir/verify.hpp"

namespace samebits::ir {

/// Values and labels are numbered in order of appearance, so equal kernels print alike. The kernel need not verify.
std::string print(const Kernel& kernel);

/// Parses and verifies. Errors name `file` and the line.
Kernel parse(std::string_view text, const std::string& file, Stage stage = Stage::Source);

/// Whether the text opens as IR text of any version does.
bool looks_like_ir(std::string_view text);

}  // namespace samebits::ir
