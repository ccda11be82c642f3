// Matches NumPy's view of a buffer with the kernel's.
#pragma once

#include "cli/content.hpp"

namespace samebits::cli {

/// Refuses an array that the kernel would surely misread, and warns of one that it may.
void check_layout(const ArrayLayout& array, const Binding& binding);

/// The image that an array of ([depth,] height, width[, channels]) is, in a format that the binding accepts.
ImageShape image_shape_of(const ArrayLayout& array, const Binding& binding);

/// How to save a buffer: as `given`, the layout that it was read in, unless the kernel declares another type.
ArrayLayout layout_of(const Buffer& buffer, const Binding& binding, const std::optional<ArrayLayout>& given);

}  // namespace samebits::cli
