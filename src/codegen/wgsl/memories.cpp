// How a kernel's memories are declared in WGSL, and how their words are reached.
#include "codegen/wgsl/memories.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/text/names.hpp"
#include "codegen/wgsl/refusal.hpp"
#include "codegen/wgsl/spelling.hpp"
#include "ir/usage.hpp"

namespace samebits::codegen::wgsl {

using ir::MemoryId;
using ir::Space;

Memories::Memories(const ir::Kernel& kernel, const Overrides& overrides, Interface interface)
    : kernel_(kernel), overrides_(overrides), interface_(interface), has_atomics_(kernel.memories.size()) {
  ir::for_each_instruction(kernel, [&](const ir::Instruction& i) {
    if (ir::is_access(i.op) && i.op != ir::Op::Load && i.op != ir::Op::Store)
      has_atomics_[ir::index(i.attributes.memory)] = kernel[i.attributes.memory].space != Space::Private;
  });

  const std::vector<ir::MemoryUse> uses = ir::memory_uses(kernel);
  bool has_push_constants = false;
  for (std::uint32_t n = 0; n < kernel.memories.size(); ++n) {
    const ir::Memory& memory = kernel.memories[n];
    if (!ir::is_binding(memory.space)) continue;
    if (memory.space != Space::Push && memory.binding.set == 0)
      push_binding_ = std::max(push_binding_, memory.binding.number + 1);
    if (interface == Interface::DropIn && !uses[n].used) continue;
    const MemoryId id = bindings_.emplace_back(MemoryId{n});
    if (memory.space == Space::Image && interface == Interface::DropIn) textures_.emplace(id, Texture(kernel, id));
    has_push_constants |= memory.space == Space::Push;
  }
  extra_binding_ = interface != Interface::DropIn ? bindings_.size() : push_binding_ + (has_push_constants ? 1 : 0);
}

const Texture* Memories::texture(MemoryId id) const {
  const auto found = textures_.find(id);
  return found == textures_.end() ? nullptr : &found->second;
}

std::size_t Memories::place(MemoryId binding) const {
  return std::ranges::find(bindings_, binding) - bindings_.begin();
}

bool Memories::is_uniform_buffer(MemoryId id) const {
  return interface_ == Interface::DropIn && (kernel_[id].space == Space::Uniform || kernel_[id].space == Space::Push);
}

/// WGSL has no array of length zero.
std::optional<std::uint32_t> Memories::fixed_words(MemoryId id) const {
  const ir::Memory& memory = kernel_[id];
  if (is_uniform_buffer(id)) return std::max((memory.binding.fixed_bytes + 15) / 16, 1U) * 4;
  if (ir::is_binding(memory.space) || !kernel_.is_constant(memory.length)) return std::nullopt;
  return std::max(kernel_.number(memory.length), 1U);
}

std::string Memories::array_type(MemoryId id) const {
  const ir::Memory& memory = kernel_[id];
  const std::optional<std::uint32_t> words = fixed_words(id);
  if (is_uniform_buffer(id)) return fmt::format("array<vec4<u32>, {}>", *words / 4);
  const std::string_view element = has_atomics(id) ? "atomic<u32>" : type_name(memory.element);
  if (ir::is_binding(memory.space)) return fmt::format("array<{}>", element);
  if (words) return fmt::format("array<{}, {}>", element, *words);
  if (memory.space != Space::Workgroup)
    refuse(kernel_, first_use(kernel_, id),
           fmt::format("the array '{}': only the length of a shared array may depend on a specialization constant; "
                       "use a macro",
                       memory.name));
  return fmt::format("array<{}, max({}, 1u)>", element, overrides_.expression(memory.length));
}

std::string Memories::table(MemoryId id) const {
  constexpr std::size_t in_a_row = 8;
  constexpr std::size_t longest = 32767;  // That Tint takes.
  const ir::Memory& table = kernel_[id];
  if (table.data.size() > longest)
    refuse(kernel_, first_use(kernel_, id),
           fmt::format("the constant array '{}', which has more than {} words; use a buffer", table.name, longest));
  std::string text = fmt::format("const {} = {}(", memory_name(kernel_, id), array_type(id));
  for (std::size_t n = 0; n < table.data.size(); ++n)
    text += fmt::format("{}{},", n % in_a_row == 0 ? "\n    " : " ", literal(ir::Type::I32, table.data[n]));
  return text + "\n);";
}

std::string Memories::declaration(MemoryId id) const {
  const ir::Memory& memory = kernel_[id];
  const std::string name = memory_name(kernel_, id);
  if (memory.space == Space::Constant) return table(id);
  if (!ir::is_binding(memory.space))
    return fmt::format("var{} {}: {};", memory.space == Space::Workgroup ? "<workgroup>" : "", name, array_type(id));

  std::pair slot(memory.binding.set, memory.binding.number);
  if (memory.space == Space::Push) slot = {0, push_binding_};
  if (interface_ != Interface::DropIn) slot = {0, place(id)};
  const std::string place = fmt::format("@group({}) @binding({})", slot.first, slot.second);
  if (const Texture* image = texture(id)) return fmt::format("{} var {}: {};", place, name, image->type());
  const std::string_view storage = memory.is_writable() ? "storage, read_write" : "storage, read";
  return fmt::format("{} var<{}> {}: {};", place, is_uniform_buffer(id) ? "uniform" : storage, name, array_type(id));
}

std::string Memories::word(MemoryId id, const std::string& index) const {
  const std::string_view pattern = is_uniform_buffer(id) ? "{0}[({1}) / 4u][({1}) % 4u]" : "{0}[{1}]";
  return fmt::format(fmt::runtime(pattern), memory_name(kernel_, id), index);
}

std::string Memories::word(MemoryId id, std::uint32_t index) const {
  if (is_uniform_buffer(id)) return fmt::format("{}[{}].{}", memory_name(kernel_, id), index / 4, "xyzw"[index % 4]);
  return word(id, std::to_string(index));
}

std::string Memories::size(MemoryId id) const {
  if (interface_ != Interface::DropIn) return fmt::format("dispatch.bindings[{}].bytes", place(id));
  if (is_uniform_buffer(id)) return fmt::format("at_run_time({}u)", kernel_[id].binding.fixed_bytes);
  return fmt::format("arrayLength(&{}) * 4u", memory_name(kernel_, id));
}

std::string Memories::image_shape(MemoryId id, std::uint32_t part) const {
  if (const Texture* image = texture(id)) return image->shape(part);
  return fmt::format("dispatch.bindings[{}].image[{}]", place(id), part);
}

std::string Memories::barrier() const {
  const bool writes_buffers =
      std::ranges::any_of(bindings_, [&](MemoryId id) { return kernel_[id].is_writable() && texture(id) == nullptr; });
  const bool rereads_textures = std::ranges::any_of(textures_, [](auto& t) { return t.second.is_read_and_written(); });
  return fmt::format("workgroupBarrier();{}{}", writes_buffers ? " storageBarrier();" : "",
                     rereads_textures ? " textureBarrier();" : "");
}

}  // namespace samebits::codegen::wgsl
