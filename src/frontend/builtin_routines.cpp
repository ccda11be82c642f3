// The library of kernels/routines.comp, which the build embeds.
#include <cstdint>
#include <set>

#include "frontend/spirv.hpp"

namespace samebits::frontend {
namespace {
#include "routines.spv.h"
}  // namespace

std::span<const std::uint32_t> builtin_module() { return routine_words; }

ir::Kernel builtin_routines(const ir::Kernel& user) {
  std::set<std::string> names;
  ir::for_each_instruction(user, [&](const ir::Instruction& instruction) {
    if (ir::kind(instruction.op) != ir::Kind::Elementary || instruction.op == ir::Op::RsqrtEstimate) return;
    const bool is_half = user.type(instruction.result()) == ir::Type::F16;
    names.insert("sb_" + std::string(ir::name(instruction.op)) + (is_half ? "_f16" : ""));
  });
  return import_routines(builtin_module(), std::vector(names.begin(), names.end()));
}

}  // namespace samebits::frontend
