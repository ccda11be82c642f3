// The plain implementation against which `samebits bench` measures a device.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/bench_protocol.hpp"

namespace samebits::cli::bench {

/// A program whose standard input is a socket to us, and whose output goes to our standard error.
class Child {
 public:
  explicit Child(std::vector<std::string> command);
  ~Child() { finish(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  [[nodiscard]] int socket() const { return socket_; }
  /// Closes the socket, waits for the end, and tells whether the program succeeded.
  bool finish();

 private:
  std::optional<pid_t> process_;
  int socket_ = -1;
};

/// A peer is a process of its own, because a Vulkan driver brings its own LLVM and C++ library. Its failures, and its
/// absence, are ErrorKind::Device errors.
class Peer {
 public:
  /// The peer of `device` ("cpu", "cuda:0", "vulkan:0"). `icd` is the manifest of a Vulkan driver, or empty for the
  /// system's.
  Peer(const std::string& device, const std::string& icd);

  [[nodiscard]] const std::string& description() const { return description_; }

  /// Loads its version of the kernel `name` from the benchmark's `folder`, by way of a file in `scratch` if need be.
  void load(const std::filesystem::path& folder, const std::string& name, const Workload& workload,
            const std::filesystem::path& scratch);
  double dispatch();
  std::string read(std::uint64_t offset, std::uint64_t bytes);

 private:
  std::string ask(Request request, const std::string& text = {});

  std::string kind_;
  Child child_;
  std::string description_;
};

}  // namespace samebits::cli::bench
