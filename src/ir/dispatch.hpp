// What the host hands to one run of a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace samebits::ir {

/// The number of workgroups along each axis.
using Groups = std::array<std::uint32_t, 3>;

/// The memory behind one binding. A dispatch has one for each binding of `Kernel::memories`, in that order, and no two
/// overlap if either is writable. Generated code reads this layout.
struct Argument {
  std::byte* data = nullptr;  ///< In the device's address space, aligned to 64 bytes and padded to a multiple of that.
  std::uint32_t bytes = 0;
  std::array<std::uint32_t, 4> image_shape = {};  ///< What `image_shape` gives.
};

}  // namespace samebits::ir
