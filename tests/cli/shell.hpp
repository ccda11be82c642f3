// Runs the samebits program as a user does, from a shell in a scratch folder.
#pragma once

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "fixtures/scratch.hpp"

namespace samebits::fixtures {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
  long peak_kilobytes = 0;

  friend void PrintTo(const Outcome& outcome, std::ostream* stream) {
    *stream << "status " << outcome.status << "\n" << outcome.out << outcome.err;
  }
};

MATCHER(Succeeds, "") { return arg.status == 0; }

/// Matches a run that ends with this status and one line of error, which holds each of these texts.
inline auto Exits(int status, const auto&... texts) {
  return testing::AllOf(testing::Field(&Outcome::status, status),
                        testing::Field(&Outcome::err, testing::MatchesRegex("error: [^\n]*\n")),
                        testing::Field(&Outcome::err, testing::HasSubstr(texts))...);
}

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class Shell : public testing::Test {
 protected:
  /// The programs of the build lie beside the test's own, and come first on the path.
  [[nodiscard]] Outcome shell(const std::string& script) const {
    const ScratchFolder streams;
    const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    std::vector<std::string> words = {
        "sh",          "-c",          R"(cd "$1"; PATH="$2:$PATH"; exec >"$3/out" 2>"$3/err"; )" + script,
        "sh",          folder.path(), programs,
        streams.path()};
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    pid_t child = 0;
    int status = 0;
    rusage usage{};
    if (posix_spawnp(&child, "sh", nullptr, nullptr, pointers.data(), environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0)
      throw std::runtime_error("cannot run a shell");
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"), streams.read("err"),
            usage.ru_maxrss};
  }

  [[nodiscard]] Outcome samebits(const std::string& arguments) const { return shell("samebits " + arguments); }

  /// Writes k.comp. Its first line is the version.
  void kernel(const std::string& source) const { folder.write("k.comp", "#version 450\n" + source); }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) names.insert(entry.path().filename());
    return names;
  }

  ScratchFolder folder;
};

}  // namespace samebits::fixtures
