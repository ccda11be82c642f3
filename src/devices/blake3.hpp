// BLAKE3, for digests and for the cache.
#pragma once

#include <llvm-c/blake3.h>

#include <cstddef>
#include <span>

#include "samebits/digest.hpp"

namespace samebits::devices {

class Blake3 {
 public:
  Blake3() { llvm_blake3_hasher_init(&state_); }

  Blake3& add(std::span<const std::byte> bytes) {
    llvm_blake3_hasher_update(&state_, bytes.data(), bytes.size());
    return *this;
  }
  Blake3& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }

  [[nodiscard]] Digest digest() const {
    Digest digest;
    llvm_blake3_hasher_finalize(&state_, digest.bytes.data(), digest.bytes.size());
    return digest;
  }

 private:
  llvm_blake3_hasher state_{};
};

}  // namespace samebits::devices
