// Declares the bindings and arrays of a kernel, and prints their accesses.
#pragma once

#include <optional>

#include "codegen/spirv/image.hpp"
#include "codegen/spirv/scalars.hpp"

namespace samebits::codegen::spirv {

class Memories {
 public:
  /// writer.hpp says what `is_hosted` promises.
  Memories(const ir::Kernel& kernel, Scalars& scalars, Code& code, bool is_hosted);

  /// Prints as much of a run (see ir/access_run.hpp) as makes one access, and returns how many instructions that is.
  std::size_t access(std::span<const ir::Instruction> run);
  void clear(ir::MemoryId id);
  Id size(ir::MemoryId id);
  Id image_shape(ir::MemoryId id, std::uint32_t number) { return image(id).shape(number); }
  Id first_push_constant();

  /// The kinds of memory that a fence must order.
  [[nodiscard]] spv::MemorySemanticsMask written_classes() const { return written_classes_; }
  /// Those that a barrier must order here. Most come before any store to a binding, and then need no slow fence.
  [[nodiscard]] spv::MemorySemanticsMask touched_classes() const {
    return has_touched_written_ ? written_classes_ : spv::MemorySemanticsMask::WorkgroupMemory;
  }
  /// Says that an instruction may have run. That holds of all in a loop from its start.
  void note(const ir::Instruction& instruction);

  /// Adds the decorations that depend on all accesses.
  void finish();

 private:
  /// A variable that shows a memory as an array of one type.
  struct View {
    Id variable = 0;
    Id block = 0;  ///< The struct around the array, of a binding.
  };

  struct Declared {
    std::map<Id, View> views;  ///< By the type of an element.
    std::optional<Image> image;
    Id length = 0;  ///< Of an array.
    bool is_loaded = false;
    bool is_written = false;
  };

  void declare_array(ir::MemoryId id);
  const View& buffer_view(ir::MemoryId id, Id element, std::uint32_t bytes);
  const Image& image(ir::MemoryId id);

  Id element_index(const ir::Instruction& access, std::uint32_t element_bytes);
  Id pointer(ir::MemoryId id, Id element, std::uint32_t bytes, Id index);
  Id pointer(const ir::Instruction& access, Id index);
  Id combined_guard(std::span<const ir::Instruction> run, spv::Op combine);
  Id or_zero(const ir::Instruction& load, Id value);

  Id load(const ir::Instruction& access);
  void store(const ir::Instruction& access);
  Id atomic(const ir::Instruction& access);
  [[nodiscard]] std::uint32_t vector_width(std::span<const ir::Instruction> run) const;
  void load_vector(std::span<const ir::Instruction> run, std::uint32_t width);
  void store_vector(std::span<const ir::Instruction> run);
  std::size_t access_texel(std::span<const ir::Instruction> run);

  const ir::Kernel& kernel_;
  Scalars& scalars_;
  Code& code_;
  Module& module_;
  bool is_hosted_;
  bool synchronizes_ = false;
  bool has_touched_written_ = false;  // a binding that the kernel writes
  spv::MemorySemanticsMask written_classes_ = spv::MemorySemanticsMask::WorkgroupMemory;
  std::vector<Declared> declared_;
};

}  // namespace samebits::codegen::spirv
