// How each value varies across the lanes of a gang. It decides what stays in scalar registers, and which accesses are
// plain vector loads and stores.
#pragma once

#include <optional>

#include "ir/joins.hpp"

namespace samebits::codegen::simd {

/// The lanes fall into rows of equal length, and along each row the value rises by `step`, wrapping. In a gang of 32
/// from a 16 x 16 workgroup, x is {16, 1}, y is {16, 0} and y * width + x is {16, 1} again. Rows of one say nothing.
struct Shape {
  std::uint32_t row = 1;  ///< A power of two.
  std::uint32_t step = 0;
  int zero_bits = 0;  ///< At the low end of the first value of each row.
  bool operator==(const Shape&) const = default;
};

class Shapes {
 public:
  enum class Certainty : std::uint8_t {
    Proved,
    /// As if no clamp ever clamped and no remainder ever wrapped. It must be tested at run time.
    Likely,
  };

  /// For a lowered kernel's body. Routines are scalar code, so all their values are uniform.
  Shapes(const ir::Kernel& kernel, std::uint32_t lanes, Certainty certainty);

  [[nodiscard]] Shape operator[](ir::Value value) const;
  [[nodiscard]] bool is_uniform(ir::Value value) const { return is_uniform((*this)[value]); }

 private:
  [[nodiscard]] bool is_uniform(Shape shape) const { return shape.row == lanes_ && shape.step == 0; }
  [[nodiscard]] Shape compute(const ir::Instruction& instruction) const;
  [[nodiscard]] std::optional<Shape> linear(const ir::Instruction& instruction) const;
  [[nodiscard]] std::optional<Shape> guess(const ir::Instruction& instruction) const;
  bool merge(ir::Value value, Shape shape);

  const ir::Kernel& kernel_;
  std::uint32_t lanes_;
  Certainty certainty_;
  std::vector<std::optional<Shape>> shapes_;
};

}  // namespace samebits::codegen::simd
