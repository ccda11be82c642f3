// Gives a lowered kernel the interface through which the `vulkan` device runs it.
//
// Each binding that it touches becomes a storage buffer. What it asks of the dispatch becomes a word of the push
// constants, or once those are full of the annex: one more buffer, which also holds its constant arrays.
#pragma once

#include <vector>

#include "devices/vulkan/hardware.hpp"
#include "ir/kernel.hpp"

namespace samebits::devices::vulkan {

/// A word that the host supplies.
struct Fact {
  enum class Kind : std::uint32_t { Zero, FirstGroup, GroupCount, Size, ImageShape };

  Kind kind = Kind::Zero;
  std::uint32_t argument = 0;
  std::uint32_t axis = 0;
  bool operator==(const Fact&) const = default;
};

/// The fact that changes between the parts of a dispatch: the first group along x.
inline constexpr std::size_t first_group_word = 1;

struct Interface {
  std::vector<std::uint32_t> arguments;  ///< The one at each binding. The annex, if there is one, comes after them.
  std::vector<Fact> facts;
  /// The start of the annex, which the facts past the push constants follow. Empty if there is no annex. Its first word
  /// becomes nonzero if the driver has cut a loop short.
  std::vector<std::uint32_t> annex;
};

struct Hosted {
  ir::Kernel kernel;
  Interface interface;
};

Hosted host(const ir::Kernel& lowered, const Hardware& hardware);

}  // namespace samebits::devices::vulkan
