// Matches NumPy's view of a buffer with the kernel's.
#include "cli/files/array_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/files/npy.hpp"
#include "cli/text.hpp"

namespace samebits::cli {
namespace {

bool any_member(const Binding& binding, const auto& holds) {
  return std::ranges::any_of(binding.members, [&](const Member& member) { return holds(member.type); });
}

/// The type of its members, if they have but one.
std::optional<ScalarType> sole_type(const Binding& binding) {
  if (binding.members.empty()) return std::nullopt;
  const ScalarType first = binding.members.front().type;
  return any_member(binding, [&](ScalarType type) { return type != first; }) ? std::nullopt : std::optional(first);
}

/// The member that is the whole buffer, if there is one.
const Member* sole_array(const Binding& binding) {
  const bool is_sole = binding.members.size() == 1 && binding.members[0].offset == 0;
  return is_sole && !binding.members[0].dimensions.empty() ? binding.members.data() : nullptr;
}

void check_type(ScalarType given, const Binding& binding) {
  const auto is_alike = [&](ScalarType type) {
    return byte_size(type) == byte_size(given) && is_float(type) == is_float(given);
  };
  if (given == ScalarType::U8 || binding.members.empty() || any_member(binding, is_alike)) return;

  const std::string declared = numpy_name(binding.members.front().type);
  const std::string mismatch =
      fmt::format("the array is {} and {} holds {}", numpy_name(given), binding.label(), declared);
  // Unsigned words are how packed data is passed around. NumPy's defaults for numbers and truths are usually a slip.
  const bool has_width = any_member(binding, [&](ScalarType type) { return byte_size(type) == byte_size(given); });
  const bool is_default = given == ScalarType::F64 || given == ScalarType::I64 || given == ScalarType::Bool;
  const bool is_other_float = is_float(given) && !any_member(binding, std::not_fn(is_float));
  if (!has_width && (is_default || is_other_float))
    refuse(
        fmt::format("{}; save array.astype('{}'), or array.view('uint8') if its bytes are meant", mismatch, declared));
  warn(mismatch + "; its bits are used as they are");
}

/// An array of vec3 has four scalars an element, except in scalar layout.
void check_padding(const ArrayLayout& array, const Binding& binding) {
  const Member* member = sole_array(binding);
  if (member == nullptr || member->dimensions.size() != 2 || array.shape.size() < 2) return;
  const std::uint32_t declared = member->dimensions[1].count;
  const std::uint32_t stored = member->dimensions[0].stride / byte_size(member->type);
  if (array.type == member->type && array.shape.back() == declared && declared != stored)
    refuse(fmt::format("the array has rows of {}, and {} pads each element to {}; add columns of zeros", declared,
                       binding.label(), stored));
}

/// The shape of an array in elements of each stride in turn, padding included: (n, 4) for both vec4[] and vec3[].
std::vector<std::uint64_t> declared_shape(const Binding& binding, std::uint64_t bytes, std::uint32_t scalar_bytes) {
  std::vector<std::uint32_t> strides;
  if (const Member* member = sole_array(binding)) {
    for (const Member::Dimension& dimension : member->dimensions) strides.push_back(dimension.stride);
  } else if (!binding.members.empty() && binding.members[0].is_runtime_array() && binding.fixed_bytes == 0) {
    strides.push_back(binding.members[0].dimensions[0].stride);
  }
  if (strides.empty() || strides.back() != scalar_bytes) strides.push_back(scalar_bytes);

  std::vector<std::uint64_t> shape;
  std::uint64_t outer = bytes;
  for (const std::uint32_t stride : strides) {
    if (stride == 0 || outer % stride != 0) return {bytes / scalar_bytes};
    shape.push_back(outer / stride);
    outer = stride;
  }
  return shape;
}

}  // namespace

void check_layout(const ArrayLayout& array, const Binding& binding) {
  check_type(array.type, binding);
  check_padding(array, binding);
}

ImageShape image_shape_of(const ArrayLayout& array, const Binding& binding) {
  // Where both readings are possible, the one that makes the image two-dimensional comes first.
  const bool channels_first = array.shape.size() > 2;
  for (const bool has_channels : {channels_first, !channels_first}) {
    const std::size_t sides = array.shape.size() - (has_channels ? 1 : 0);
    if (sides < 1 || sides > 3) continue;
    for (const TexelFormat& format : binding.formats) {
      if (format.type != array.type || format.channels != (has_channels ? array.shape.back() : 1)) continue;
      ImageShape image{.format = format};
      for (std::size_t axis = 0; axis < sides; ++axis)
        image.extent[axis] = static_cast<std::uint32_t>(std::min(array.shape[sides - 1 - axis], Buffer::max_size + 1));
      return image;
    }
  }
  const TexelFormat& wanted = binding.formats.front();
  refuse(fmt::format("the array is {} of shape ({}), and {} is an {} image, which is {} of shape (height, width{})",
                     numpy_name(array.type), fmt::join(array.shape, ", "), binding.label(), wanted.name,
                     numpy_name(wanted.type), wanted.channels == 1 ? "" : fmt::format(", {}", wanted.channels)));
}

ArrayLayout layout_of(const Buffer& buffer, const Binding& binding, const std::optional<ArrayLayout>& given) {
  std::optional<ScalarType> declared = sole_type(binding);
  if (given && (!declared || declared == given->type)) return *given;

  if (const std::optional<ImageShape>& image = buffer.image()) {
    const auto [width, height, depth] = image->extent;
    ArrayLayout layout{image->format.type, {height, width}};
    if (depth != 1) layout.shape.insert(layout.shape.begin(), depth);
    if (image->format.channels != 1) layout.shape.push_back(image->format.channels);
    return layout;
  }
  ScalarType type = declared.value_or(ScalarType::U32);
  if (buffer.size() % byte_size(type) != 0) type = ScalarType::U8;
  return {type, declared_shape(binding, buffer.size(), byte_size(type))};
}

}  // namespace samebits::cli
