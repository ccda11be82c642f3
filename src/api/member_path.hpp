// Finds the scalars that a name such as "lights[1].colour" stands for.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "samebits/reflection.hpp"

namespace samebits::api {

struct Selection {
  std::size_t binding = 0;
  std::size_t member = 0;
  std::vector<std::size_t> offsets;  ///< Of each scalar, in the order in which GLSL's constructors take them.
};

/// Looks among the members of uniform and push-constant blocks. The text may start with a name of the block.
Selection select_member(std::span<const Binding> bindings, std::string_view text);

}  // namespace samebits::api
