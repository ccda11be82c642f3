// A line on the terminal that shows long work going on.
#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace samebits::cli {

/// While it lives and once a second has passed, it keeps a line up to date on the standard error, if that is a
/// terminal.
class Progress {
 public:
  /// `share` is the part of the work that is done, or zero while that is unknown.
  Progress(std::string label, const std::atomic<double>& share);

 private:
  std::jthread painter_;
};

}  // namespace samebits::cli
