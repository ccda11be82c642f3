// Makes random kernels, with which a device can be compared with the reference.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/dispatch.hpp"
#include "ir/kernel.hpp"

namespace samebits::fuzz {

/// What a binding holds at the start.
struct Input {
  std::vector<std::byte> bytes;
  std::array<std::uint32_t, 4> image_shape = {};
  bool operator==(const Input&) const = default;
};

/// A kernel that ends, has no race and has one possible result, and a dispatch of it. Its specializations keep their
/// defaults.
struct Case {
  ir::Kernel kernel;
  ir::Groups groups = {};
  std::vector<Input> inputs;  ///< One for each binding.
};

inline constexpr std::uint32_t default_size = 100;

/// The same case for the same arguments, on every platform. The kernel has roughly `size` instructions, and a dozen or
/// so to find its indices.
Case generate(std::uint64_t seed, std::uint32_t size = default_size);

}  // namespace samebits::fuzz
