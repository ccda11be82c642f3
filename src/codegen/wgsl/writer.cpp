// Lays out the text of a shader: its header, overrides, memories, routines and entry point.
#include "codegen/wgsl/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/text/listing.hpp"
#include "codegen/wgsl/prelude.hpp"
#include "codegen/wgsl/refusal.hpp"
#include "codegen/wgsl/spelling.hpp"
#include "codegen/wgsl/statements.hpp"
#include "ir/usage.hpp"

namespace samebits::codegen::wgsl {
namespace {

using ir::MemoryId;
using ir::Op;
using ir::Space;

constexpr std::string_view entry_parameters = R"(
    @builtin(local_invocation_id) local_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(num_workgroups) group_count: vec3<u32>,
)";

/// As `Dispatch` and `BindingShape` have it.
constexpr std::string_view device_uniforms = R"(
struct BindingShape {{ image: vec4<u32>, bytes: u32 }}
struct Dispatch {{ zero: vec4<u32>, first_group: vec3<u32>, group_count: vec3<u32>, bindings: array<BindingShape, {}> }}
@group(0) @binding({}) var<{}> dispatch: Dispatch;
fn zeros() -> vec4<u32> {{ return dispatch.zero; }}
)";

constexpr std::string_view drop_in_zeros = R"(
@group(0) @binding({}) var<uniform> zero: vec4<u32>;
fn zeros() -> vec4<u32> {{ return zero; }}
)";

/// WGSL's atomics are relaxed, and its barriers end at the workgroup. Another workgroup can tell that a fence is
/// missing only if it acts on what an atomic gave it.
void check_fences(const ir::Kernel& kernel) {
  const std::vector<bool> used = ir::used_values(kernel);
  const bool listens = ir::any_instruction(kernel.body, [&](const ir::Instruction& i) {
    return ir::kind(i.op) == ir::Kind::Write && !i.results.empty() && used[ir::index(i.result())] &&
           ir::is_binding(kernel[i.attributes.memory].space);
  });
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& i) {
    if (listens && i.op == Op::Fence)
      refuse(kernel, i.location,
             "a memory barrier between workgroups; use groupMemoryBarrier(), or pass the data in a later dispatch");
  });
}

class Writer {
 public:
  Writer(const ir::Kernel& kernel, Interface interface)
      : kernel_(kernel), overrides_(kernel), memories_(kernel, overrides_, interface) {}

  [[nodiscard]] std::string text(std::string_view profile) const {
    const std::string globals = overrides_.declarations() + declarations();
    const std::string functions = routines();
    const std::string body = statements(kernel_, overrides_, memories_, kernel_.body);

    const std::string code = globals + functions + std::string(entry_parameters) + body;
    Words words;
    add_words(code, words);
    const std::string helpers = prelude(words);
    const bool needs_zeros = words.contains("zeros");
    const std::string uniforms = own_uniforms(needs_zeros);
    add_words(uniforms, words);

    std::vector<std::string> size;
    for (const ir::Value side : kernel_.workgroup_size) size.push_back(overrides_.expression(side));
    return fmt::format("{}\n{}{}{}{}\n@compute @workgroup_size({})\nfn {}({}) {{\n{}}}\n", header(profile, needs_zeros),
                       globals, uniforms, helpers, functions, fmt::join(size, ", "), entry_name(words),
                       entry_parameters, body);
  }

 private:
  [[nodiscard]] bool is_drop_in() const { return memories_.interface() == Interface::DropIn; }

  [[nodiscard]] std::string header(std::string_view profile, bool needs_zeros) const {
    std::string text = fmt::format("// {}, as samebits wrote it in WGSL, for the profile \"{}\".\n",
                                   comment_text(kernel_.name), profile);
    text += profile == "portable" ? "// It gives the same bits on every device.\n"
                                  : "// It gives the same bits on every device that passes that profile's probe.\n";
    if (!is_drop_in()) return text;
    for (const MemoryId id : memories_.bindings())
      if (kernel_[id].space == Space::Push)
        text += fmt::format("// Bind the push constants as a uniform buffer of {} bytes at @group(0) @binding({}).\n",
                            4 * memories_.fixed_words(id).value(), memories_.push_binding());
    if (needs_zeros)
      text += fmt::format("// Bind a uniform buffer of 16 zero bytes at @group(0) @binding({}).\n",
                          memories_.extra_binding());
    return text;
  }

  [[nodiscard]] std::string declarations() const {
    std::set<MemoryId> ids = tables(kernel_);
    ids.merge(arrays(kernel_, kernel_.body, Space::Workgroup));
    ids.insert(memories_.bindings().begin(), memories_.bindings().end());
    std::string text;
    for (const MemoryId id : ids) text += memories_.declaration(id) + '\n';
    return text;
  }

  [[nodiscard]] std::string own_uniforms(bool needs_zeros) const {
    const std::uint32_t binding = memories_.extra_binding();
    const std::string_view space = memories_.interface() == Interface::Device ? "uniform" : "storage, read";
    if (!is_drop_in()) return fmt::format(device_uniforms, std::max(binding, 1U), binding, space);
    return needs_zeros ? fmt::format(drop_in_zeros, binding) : "";
  }

  [[nodiscard]] std::string routines() const {
    std::string text;
    for (std::uint32_t n = 0; n < kernel_.routines.size(); ++n) {
      const ir::Routine& routine = kernel_.routines[n];
      const std::string name = routine_name(kernel_, ir::RoutineId{n});
      std::string result;
      text += '\n';
      if (routine.results.size() == 1) result = type_name(routine.results[0]);
      if (routine.results.size() > 1) {
        result = name + "_results";
        text += fmt::format("struct {} {{ {} }}\n", result, fields('r', routine.results));
      }
      text += fmt::format("fn {}({}){}{} {{\n{}}}\n", name, fields('v', kernel_.types(routine.body.parameters)),
                          result.empty() ? "" : " -> ", result,
                          statements(kernel_, overrides_, memories_, routine.body, result));
    }
    return text;
  }

  static std::string fields(char letter, std::span<const ir::Type> types) {
    std::vector<std::string> each;
    for (const ir::Type type : types) each.push_back(fmt::format("{}{}: {}", letter, each.size(), type_name(type)));
    return fmt::to_string(fmt::join(each, ", "));
  }

  [[nodiscard]] std::string_view entry_name(const Words& taken) const {
    if (!is_drop_in()) return device_entry;
    if (!is_identifier(kernel_.entry) || taken.contains(kernel_.entry))
      refuse(kernel_, {}, fmt::format("an entry point named '{}'; rename it", kernel_.entry));
    return kernel_.entry;
  }

  const ir::Kernel& kernel_;
  Overrides overrides_;
  Memories memories_;
};

}  // namespace

std::string write(const ir::Kernel& kernel, Interface interface, std::string_view profile) {
  check_fences(kernel);
  return Writer(kernel, interface).text(profile);
}

std::uint64_t workgroup_bytes(const ir::Kernel& kernel) {
  constexpr std::uint64_t unit = 16;
  const bool votes = ir::any_instruction(kernel.body, [](const auto& i) { return i.op == Op::WorkgroupAny; });
  std::uint64_t bytes = votes ? 2 * unit : 0;
  for (const MemoryId id : arrays(kernel, kernel.body, Space::Workgroup))
    bytes += std::max((kernel.bytes(kernel[id]) + unit - 1) / unit * unit, unit);
  return bytes;
}

}  // namespace samebits::codegen::wgsl
