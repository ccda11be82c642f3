// Keeps the calling program's rounding and flush modes out of our results.
#pragma once

#include <cfenv>

namespace samebits::ir {

/// While it lives, this thread rounds to nearest even, keeps subnormals and traps nothing. Every entry to the library
/// and every task on a worker thread holds one.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace samebits::ir
