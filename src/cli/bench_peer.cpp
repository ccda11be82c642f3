// Starts a peer and talks to it.
#include "cli/bench_peer.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "samebits/error.hpp"

namespace samebits::cli::bench {
namespace {

std::string peer_program(const std::string& kind) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (kind == "cpu") return folder / "samebits-vulkan-peer";
  if (kind == "cuda") return folder / "samebits-cuda-peer";
  if (kind == "vulkan") return folder / "samebits-shader-peer";
  throw Error(ErrorKind::Device, fmt::format("{} has no peer; cpu, cuda and vulkan have", kind));
}

Error cannot_start(const std::string& program, int reason) {
  return {ErrorKind::Device, fmt::format("cannot start {}: {}", program, std::generic_category().message(reason))};
}

}  // namespace

Child::Child(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_start(command[0], errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t process = 0;
  const int failure = posix_spawnp(&process, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    throw cannot_start(command[0], failure);
  }
  process_ = process;
  socket_ = ends[0];
}

bool Child::finish() {
  const std::optional<pid_t> process = std::exchange(process_, std::nullopt);
  if (!process) return false;
  close(socket_);
  int status = -1;
  waitpid(*process, &status, 0);
  return status == 0;
}

Peer::Peer(const std::string& device, const std::string& icd)
    : kind_(device.substr(0, device.find(':'))),
      child_({peer_program(kind_)}),
      description_(ask({Request::Kind::Open}, kind_ == "cpu" ? icd : device.substr(kind_.size() + 1))) {}

void Peer::load(const std::filesystem::path& folder, const std::string& name, const Workload& workload,
                const std::filesystem::path& scratch) {
  const std::string shader = std::filesystem::absolute(folder / "kernels" / (name + ".comp"));
  std::string file = kind_ == "cuda" ? (folder / "cuda" / (name + ".cu")).string() : shader;
  if (kind_ == "cpu") {
    file = scratch / "kernel.spv";
    if (!Child({"glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-o", file, shader}).finish())
      throw Error(ErrorKind::Device, "glslangValidator could not compile it for the peer", {shader});
  }
  ask({.kind = Request::Kind::Load, .workload = workload}, file);
}

double Peer::dispatch() {
  double seconds = 0;
  ask({Request::Kind::Dispatch}).copy(reinterpret_cast<char*>(&seconds), sizeof seconds);
  return seconds;
}

std::string Peer::read(std::uint64_t offset, std::uint64_t bytes) {
  return ask({.kind = Request::Kind::Read, .offset = offset, .bytes = bytes});
}

std::string Peer::ask(Request request, const std::string& text) {
  text.copy(request.text.data(), request.text.size() - 1);
  Reply reply;
  const int socket = child_.socket();
  const bool answered = send_all(socket, std::span(&request, 1)) && receive_all(socket, std::span(&reply, 1));
  std::string bytes(answered ? reply.bytes : 0, '\0');
  if (!answered || !receive_all(socket, std::span<char>(bytes)))
    throw Error(ErrorKind::Device, "the peer ended without an answer");
  if (reply.failed) throw Error(ErrorKind::Device, "the peer failed: " + bytes);
  return bytes;
}

}  // namespace samebits::cli::bench
