// How a kernel's memories are declared in WGSL, and how their words are reached.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/wgsl/overrides.hpp"
#include "codegen/wgsl/textures.hpp"
#include "codegen/wgsl/writer.hpp"

namespace samebits::codegen::wgsl {

class Memories {
 public:
  Memories(const ir::Kernel& kernel, const Overrides& overrides, Interface interface);

  [[nodiscard]] Interface interface() const { return interface_; }
  /// A drop-in shader leaves out those that it does not use.
  [[nodiscard]] const std::vector<ir::MemoryId>& bindings() const { return bindings_; }
  /// In group 0: where push constants go in a drop-in shader, and where the uniform buffer of our own does.
  [[nodiscard]] std::uint32_t push_binding() const { return push_binding_; }
  [[nodiscard]] std::uint32_t extra_binding() const { return extra_binding_; }

  /// Without a line's end. A private array's belongs in its function.
  [[nodiscard]] std::string declaration(ir::MemoryId id) const;

  /// Whether its words are atomic<u32>.
  [[nodiscard]] bool has_atomics(ir::MemoryId id) const { return has_atomics_[ir::index(id)]; }
  /// Null unless it is one.
  [[nodiscard]] const Texture* texture(ir::MemoryId id) const;
  /// How many words it has, if the text says so.
  [[nodiscard]] std::optional<std::uint32_t> fixed_words(ir::MemoryId id) const;

  // Expressions.
  [[nodiscard]] std::string word(ir::MemoryId id, const std::string& index) const;
  [[nodiscard]] std::string word(ir::MemoryId id, std::uint32_t index) const;
  [[nodiscard]] std::string size(ir::MemoryId id) const;
  [[nodiscard]] std::string image_shape(ir::MemoryId id, std::uint32_t part) const;

  /// The calls that together order all that a workgroup writes.
  [[nodiscard]] std::string barrier() const;

 private:
  [[nodiscard]] std::size_t place(ir::MemoryId binding) const;
  [[nodiscard]] bool is_uniform_buffer(ir::MemoryId id) const;
  [[nodiscard]] std::string array_type(ir::MemoryId id) const;
  [[nodiscard]] std::string table(ir::MemoryId id) const;

  const ir::Kernel& kernel_;
  const Overrides& overrides_;
  Interface interface_;
  std::vector<bool> has_atomics_;
  std::map<ir::MemoryId, Texture> textures_;
  std::vector<ir::MemoryId> bindings_;
  std::uint32_t push_binding_ = 0;
  std::uint32_t extra_binding_ = 0;
};

}  // namespace samebits::codegen::wgsl
