// A storage image of Vulkan, read and written as the bits of its texels.
#pragma once

#include "codegen/spirv/code.hpp"
#include "ir/memory.hpp"

namespace samebits::codegen::spirv {

/// Texels are numbered row by row, then layer by layer. A channel is the low bits of a word.
class Image {
 public:
  /// Without its format, the bits of a texel cannot be told from what a read gives.
  static bool can_declare(const ir::Memory& memory);

  /// Refuses one that cannot be declared.
  Image(const ir::Memory& memory, Code& code);

  [[nodiscard]] Id variable() const { return variable_; }
  [[nodiscard]] std::uint32_t channels() const { return format_.channels; }

  /// What `image_shape` gives.
  [[nodiscard]] Id shape(std::uint32_t number) const;
  [[nodiscard]] Words read(Id texel) const;
  void write(Id texel, const Words& channels) const;
  /// `apply` takes the type of a channel, a pointer to one, and the operands as that type.
  [[nodiscard]] Id atomic(Id texel, Words operands, const std::function<Id(Id, Id, const Words&)>& apply) const;

 private:
  [[nodiscard]] Id coordinates(Id texel) const;
  [[nodiscard]] Id to_bits(Id channel) const;
  [[nodiscard]] Id from_bits(Id bits) const;
  [[nodiscard]] Id to_half(Id channel) const;
  [[nodiscard]] Id from_half(Id half) const;
  [[nodiscard]] Id with(auto op, Id x, std::uint32_t number) const {
    return code_.word(op, {x, module_.number(number)});
  }
  [[nodiscard]] Id if_below(Id x, std::uint32_t limit, Id then, Id otherwise) const;
  [[nodiscard]] Id real(double number) const;

  const ir::Memory& memory_;
  const ir::TexelFormat& format_;
  Code& code_;
  Module& module_;
  Id channel_type_ = 0;
  Id type_ = 0;
  Id variable_ = 0;
};

}  // namespace samebits::codegen::spirv
