// A line on the terminal that shows long work going on.
#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace samebits::cli {

Progress::Progress(std::string label, const std::atomic<double>& share) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::jthread([label = std::move(label), &share](const std::stop_token& stop) {
    constexpr const char* erase_line = "\r\x1b[K";
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    int seconds = 0;
    while (!alarm.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
      const std::string percent = share > 0 ? fmt::format("{:.0f}%, ", 100 * share) : "";
      std::fputs(fmt::format("{}{}: {}{} s", erase_line, label, percent, ++seconds).c_str(), stderr);
    }
    if (seconds > 0) std::fputs(erase_line, stderr);
  });
}

}  // namespace samebits::cli
