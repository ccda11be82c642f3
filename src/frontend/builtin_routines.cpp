// The modules under kernels/, which the build embeds. They are apart so that a kernel pays only for those it uses.
#include <cstdint>
#include <stdexcept>

#include "frontend/spirv.hpp"

namespace samebits::frontend {
namespace {
#include "integer.spv.h"
#include "routines.spv.h"
#include "soft32.spv.h"
#include "soft64.spv.h"
}  // namespace

std::span<const std::uint32_t> builtin_module(std::string_view module) {
  if (module == "routines") return routines_words;
  if (module == "integer") return integer_words;
  if (module == "soft32") return soft32_words;
  if (module == "soft64") return soft64_words;
  throw std::logic_error("there is no built-in module " + std::string(module));
}

ir::Kernel builtin_routine(std::string_view module, const std::string& name) {
  return import_routines(builtin_module(module), {&name, 1});
}

}  // namespace samebits::frontend
