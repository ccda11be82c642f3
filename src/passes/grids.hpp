// How far from the subnormals an f32 is known to stay.
#pragma once

#include <span>

#include "ir/operation.hpp"

namespace samebits::passes {

/// What holds of an f32 unless it is zero, infinite or a NaN. By default, nothing more than of any.
struct Grid {
  int step = -149;   ///< It is a multiple of 2^step...
  int least = -149;  ///< ...and at least 2^least in size...
  int most = 128;    ///< ...and at most 2^most.

  // These hold of every value that it takes.
  bool is_never_zero = false;      ///< Even if subnormals are flushed.
  bool is_never_negative = false;  ///< It may be -0 or a NaN.
  bool is_never_nan = false;

  [[nodiscard]] bool is_normal() const { return least >= -126; }

  static Grid of_constant(ir::Bits bits);
  /// What holds if it is also known to be zero or at least 2^exponent in size.
  [[nodiscard]] Grid above(int exponent) const;
  /// What holds of a value that is on this grid or on the other.
  [[nodiscard]] Grid joined(const Grid& other) const;
};

/// The grid of an operation's true result, from those of its operands `x`. `from` is the type of the last.
Grid result_grid(ir::Op op, ir::Type from, std::span<const Grid> x);

/// Whether an operation on f32 gives the same bits whatever the device does with subnormals. It must be one that
/// `is_on_grid` accepts.
bool is_safe(ir::Op op, std::span<const Grid> x);

/// Whether the grids of its operands, if they are coarse enough, can make an operation safe.
bool is_on_grid(ir::Op op);

}  // namespace samebits::passes
