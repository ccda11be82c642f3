// Images, which the IR sees as rows of texels in plain memory.
#pragma once

#include "frontend/importer.hpp"

namespace samebits::frontend {

/// The formats, as indices into `ir::texel_formats`, in which an OpTypeImage can be supplied; none if we lack its own.
std::vector<std::uint32_t> image_formats(const Importer& in, const Instruction& image_type);

ir::ImageKind image_kind(const Instruction& image_type);

/// Where an OpImageTexelPointer points.
ir::Address texel_address(Emitter& b, const Place& texel);

}  // namespace samebits::frontend
