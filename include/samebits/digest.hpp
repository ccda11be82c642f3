// The fingerprint by which results are compared.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "samebits/buffer.hpp"

namespace samebits {

/// A BLAKE3 hash.
struct Digest {
  std::array<std::uint8_t, 32> bytes = {};

  /// 64 lowercase digits, as b3sum prints them.
  [[nodiscard]] std::string hex() const;
  bool operator==(const Digest&) const = default;
};

/// Of the buffers' bytes one after the other, with nothing between them.
Digest digest(std::span<const Buffer> buffers);

}  // namespace samebits
