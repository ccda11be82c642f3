// What `samebits bench` and its peers, the programs in bench/peers, say to each other.
//
// The peer's standard input is a socket. Each request on it gets one reply: a `Reply`, and then its bytes.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace samebits::cli::bench {

/// Binding 0 is the input, and binding 1 the output, which starts as zeros.
struct Workload {
  std::array<std::uint32_t, 3> groups = {};
  std::array<std::uint32_t, 3> workgroup_size = {};
  std::uint64_t input_bytes = 0;
  std::uint64_t output_bytes = 0;
};

struct Request {
  enum class Kind : std::uint8_t {
    Open,      ///< The device that `text` names. The reply describes it.
    Load,      ///< The kernel in the file `text`, with the buffers of `workload`.
    Dispatch,  ///< The reply is its seconds, as a double.
    Read,      ///< `bytes` of the output, from `offset`.
  };

  Kind kind = {};
  std::array<char, PATH_MAX> text = {};
  Workload workload = {};
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct Reply {
  bool failed = false;  ///< The bytes then say why.
  std::uint64_t bytes = 0;
};

/// The part of the input that starts at byte `offset`: floats that are uniform in [0, 1). Each is a hash of its index
/// (the finalizer of MurmurHash3), so both sides can make them and no gigabytes cross the socket.
inline void fill_input(std::span<std::byte> piece, std::size_t offset) {
  for (std::size_t at = 0; at < piece.size(); at += sizeof(float)) {
    auto hash = static_cast<std::uint32_t>((offset + at) / sizeof(float) + 1);
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    const float value = static_cast<float>((hash ^ hash >> 16) >> 8) * 0x1p-24F;
    std::memcpy(&piece[at], &value, sizeof value);
  }
}

/// Moves all of `values` through `step`, which is given what is left. False if the other side has gone.
inline bool transfer(auto values, auto step) {
  while (!values.empty()) {
    const ssize_t moved = step(values.data(), values.size());
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    values = values.subspan(moved);
  }
  return true;
}

template <typename T>
[[nodiscard]] bool send_all(int socket, std::span<T> values) {
  return transfer(std::as_bytes(values), [&](auto* at, std::size_t n) { return send(socket, at, n, MSG_NOSIGNAL); });
}

template <typename T>
[[nodiscard]] bool receive_all(int socket, std::span<T> values) {
  return transfer(std::as_writable_bytes(values), [&](auto* at, std::size_t n) { return recv(socket, at, n, 0); });
}

}  // namespace samebits::cli::bench
