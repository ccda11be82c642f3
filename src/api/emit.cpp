// A kernel in another language.
#include "api/state.hpp"
#include "codegen/cuda/writer.hpp"
#include "frontend/spirv.hpp"
#include "ir/float_environment.hpp"
#include "ir/text.hpp"
#include "passes/lower.hpp"

namespace samebits {
namespace {

bool is_shader(Target target) { return target == Target::Spirv || target == Target::Wgsl; }

/// A drop-in replacement for the shader that `kernel` came from.
std::string emit_shader(const ir::Kernel& /*kernel*/, Target target, std::string_view /*profile*/) {
  switch (target) {
    default: throw Error(ErrorKind::BadInput, "this version of samebits cannot emit that language");
  }
}

}  // namespace

std::string Kernel::emit(Target target, std::string_view profile) const {
  const ir::DefaultFloatEnvironment environment;
  if (is_shader(target)) return emit_shader(state_->general, target, profile);
  if (!profile.empty()) throw Error(ErrorKind::BadInput, "only SPIR-V and WGSL have a profile");
  if (target == Target::Ir) return ir::print(passes::clean_up(state_->general));
  const ir::Kernel& kernel = state_->specialized;
  const passes::Lowered lowered = passes::lower(kernel, frontend::builtin_routine, {});
  return codegen::cuda::write(lowered.kernel, lowered.threads).text;
}

std::string emit_probe(Target target, std::string_view profile) {
  const ir::DefaultFloatEnvironment environment;
  if (!is_shader(target)) throw Error(ErrorKind::BadInput, "only SPIR-V and WGSL have a probe");
  return emit_shader({}, target, profile);
}

}  // namespace samebits
