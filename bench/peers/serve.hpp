// The loop in which a peer answers `samebits bench`.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "cli/bench_protocol.hpp"
#include "samebits/error.hpp"

namespace samebits::cli::bench {

inline std::string read_kernel(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error(ErrorKind::BadInput, "cannot be read", {file});
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// Fills memory that the host cannot see with the input, piece by piece.
void upload_input(auto& memory, std::size_t bytes) {
  std::vector<std::byte> buffer(4 << 20);
  for (std::size_t offset = 0; offset < bytes; offset += buffer.size()) {
    const auto piece = std::span(buffer).first(std::min(buffer.size(), bytes - offset));
    fill_input(piece, offset);
    memory.write(offset, piece);
  }
}

/// Answers requests until the socket closes. A Job is one kernel with its buffers, on a Device.
template <typename Device, typename Job>
void serve() {
  std::optional<Device> device;
  std::optional<Job> job;
  const auto answer = [&](const Request& request) -> std::string {
    switch (request.kind) {
      case Request::Kind::Open: return device.emplace(request.text.data()).description();
      case Request::Kind::Load: job.emplace(device.value(), read_kernel(request.text.data()), request.workload); break;
      case Request::Kind::Dispatch: {
        const double seconds = job.value().dispatch();
        return {reinterpret_cast<const char*>(&seconds), sizeof seconds};
      }
      case Request::Kind::Read: {
        std::string bytes(request.bytes, '\0');
        job.value().read(request.offset, std::as_writable_bytes(std::span(bytes)));
        return bytes;
      }
    }
    return {};
  };

  for (Request request; receive_all(STDIN_FILENO, std::span(&request, 1));) {
    Reply reply;
    std::string bytes;
    try {
      bytes = answer(request);
    } catch (const std::exception& error) {
      reply.failed = true;
      bytes = error.what();
    }
    reply.bytes = bytes.size();
    if (!send_all(STDIN_FILENO, std::span(&reply, 1)) || !send_all(STDIN_FILENO, std::span<char>(bytes))) return;
  }
}

}  // namespace samebits::cli::bench
