// Images as WebGPU's storage textures.
#pragma once

#include <span>
#include <string>

#include "ir/kernel.hpp"

namespace samebits::codegen::wgsl {

class Texture {
 public:
  /// Refuses an image whose kind, format or use WebGPU lacks.
  Texture(const ir::Kernel& kernel, ir::MemoryId image);

  [[nodiscard]] const ir::TexelFormat& format() const { return ir::texel_formats[format_]; }
  /// As it is declared.
  [[nodiscard]] std::string type() const;

  // The rest are expressions. `texel` is a texel's number, and channels are their stored bits.
  [[nodiscard]] std::string shape(std::uint32_t part) const;
  [[nodiscard]] std::string load(const std::string& texel, std::uint32_t channel) const;
  [[nodiscard]] std::string store(const std::string& texel, std::span<const std::string> channels) const;

  [[nodiscard]] bool is_read_and_written() const { return access_ == "read_write"; }

 private:
  [[nodiscard]] std::string coordinates(const std::string& texel) const;

  std::string name_;
  ir::ImageKind kind_;
  std::uint32_t format_;
  std::string_view access_;
};

}  // namespace samebits::codegen::wgsl
