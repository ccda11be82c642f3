// Times one kernel of the benchmark on a device and on its peer.
#include "cli/bench_measure.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cli/stopwatch.hpp"

namespace samebits::cli::bench {
namespace {

constexpr double warm_up_seconds = 0.5;
using Words = std::vector<std::uint32_t>;

/// Floats are near within a thousandth of the larger of our value and the root mean square of all ours. Integers must
/// be equal.
double share_near(const Words& ours, const Words& theirs, bool are_floats) {
  constexpr double tolerance = 1e-3;
  const auto real = [](std::uint32_t word) { return static_cast<double>(std::bit_cast<float>(word)); };
  const auto count = static_cast<double>(ours.size());
  double squares = 0;
  for (const std::uint32_t word : ours) squares += real(word) * real(word);
  const double typical = std::sqrt(squares / count);

  double near = 0;
  for (std::size_t n = 0; n < ours.size(); ++n) {
    const double allowed = tolerance * std::max(std::abs(real(ours[n])), typical);
    if (ours[n] == theirs[n] || (are_floats && std::abs(real(ours[n]) - real(theirs[n])) <= allowed)) ++near;
  }
  return near / count;
}

/// Compares all of a small output; of a large one, windows that are spread evenly from its first word to its last.
double agreement(const Buffer& output, Peer& peer, bool are_floats) {
  constexpr std::size_t most_windows = 64;
  constexpr std::size_t word = sizeof(std::uint32_t);
  const std::size_t words = output.size() / word;
  const std::size_t window = std::min<std::size_t>(words, 1 << 14);
  const std::size_t windows = std::min(most_windows, (words + window - 1) / window);
  Words ours(windows * window);
  Words theirs(ours.size());
  for (std::size_t n = 0; n < windows; ++n) {
    const std::size_t offset = n == 0 ? 0 : (words - window) * n / (windows - 1) * word;
    output.read(std::as_writable_bytes(std::span(ours).subspan(n * window, window)), offset);
    peer.read(offset, window * word).copy(reinterpret_cast<char*>(&theirs[n * window]), window * word);
  }
  return share_near(ours, theirs, are_floats);
}

Program compile(const Setup& setup, const std::filesystem::path& shader, double& seconds) {
  const Stopwatch stopwatch;
  Program program = setup.device.compile(Kernel::from_file(shader, setup.kernel_options));
  seconds = stopwatch.seconds();
  return program;
}

}  // namespace

Measurement measure(const Setup& setup, const std::string& name, Workload workload) {
  Measurement result;
  const std::filesystem::path shader = setup.folder / "kernels" / (name + ".comp");
  compile(setup, shader, result.cold_compile_seconds);
  const Program program = compile(setup, shader, result.cached_compile_seconds);
  const Kernel& kernel = program.kernel();

  const Buffer input = setup.device.allocate(workload.input_bytes);
  const Buffer output = setup.device.allocate(workload.output_bytes);
  input.write_pieces(fill_input);
  Arguments arguments(program);
  arguments.bind("0", input).bind("1", output);
  workload.workgroup_size = kernel.workgroup_size();
  if (setup.peer != nullptr) setup.peer->load(setup.folder, name, workload, setup.scratch);

  // An idle GPU runs at a sixth of its clock rate, and takes a while to notice work.
  for (const Stopwatch warming; warming.seconds() < warm_up_seconds;) program.dispatch(workload.groups, arguments);
  if (setup.peer != nullptr) setup.peer->dispatch();

  // The two take turns, so that a busy spell of the machine slows both.
  result.seconds = std::numeric_limits<double>::infinity();
  double peer_seconds = result.seconds;
  for (std::uint64_t round = 0; round < setup.repeat; ++round) {
    output.zero();
    result.seconds = std::min(result.seconds, program.dispatch(workload.groups, arguments));
    if (setup.peer != nullptr) peer_seconds = std::min(peer_seconds, setup.peer->dispatch());
  }

  if (setup.peer != nullptr) {
    const bool are_floats = std::ranges::all_of(kernel.bindings()[kernel.find("1")].members,
                                                [](const Member& member) { return member.type == ScalarType::F32; });
    result.peer = {peer_seconds, agreement(output, *setup.peer, are_floats)};
  }
  return result;
}

}  // namespace samebits::cli::bench
