// A host program that has changed its rounding and flush modes.
#pragma once

#include <cfenv>
#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace samebits::fixtures {

/// While it lives, this thread rounds as it is told and flushes subnormals. Threads that it starts inherit that.
class HostileFloatModes {
 public:
  explicit HostileFloatModes(int rounding) {
    std::fegetenv(&saved_);
    std::fesetround(rounding);
    set_control(control() | flush_bits);
    chosen_ = control();
  }
  ~HostileFloatModes() { std::fesetenv(&saved_); }
  HostileFloatModes(const HostileFloatModes&) = delete;
  HostileFloatModes& operator=(const HostileFloatModes&) = delete;

  [[nodiscard]] bool are_still_set() const { return control() == chosen_; }

 private:
#if defined(__x86_64__)
  static constexpr unsigned flush_bits = 0x8040;  // FTZ and DAZ.
  static unsigned control() { return _mm_getcsr() & ~unsigned{_MM_EXCEPT_MASK}; }
  static void set_control(unsigned bits) { _mm_setcsr(bits); }
#else
  static constexpr unsigned flush_bits = 1 << 24;  // FZ of AArch64's FPCR.
  static unsigned control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#endif

  std::fenv_t saved_{};
  unsigned chosen_ = 0;
};

}  // namespace samebits::fixtures
