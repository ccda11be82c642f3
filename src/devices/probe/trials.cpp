// Edge cases, seeded values, and the quotients and square roots that are hardest to round.
#include "devices/probe/trials.hpp"

#include <cmath>
#include <random>

#include "ir/scalar.hpp"

namespace samebits::devices::probe {
namespace {

using ir::Bits;
using ir::Type;
using ir::U128;

class Maker {
 public:
  explicit Maker(Type type) : type_(type), digits_(static_cast<int>(fraction_width(type)) + 1) {
    const Bits normal = smallest_normal(type);
    for (const Bits size :
         {Bits{0}, infinity(type), canonical_nan(type), real(1), Bits{1}, normal - 1, normal, infinity(type) - 1,
          real(0.5), real(2.5), real(0.5) - 1, real(0x1p31), real(0x1p63), real(65520)})
      edges_.insert(edges_.end(), {size, size | sign_bit(type)});
  }

  /// Each has caught a real device, or tells two readings of flushing apart.
  [[nodiscard]] std::vector<Trial> famous() const {
    const Bits normal = smallest_normal(type_);
    const Bits near_one = real(1 + std::ldexp(1, -digits_ / 2));
    const Bits past_a_tie = sign_bit(type_) / 2 | sign_bit(type_) >> 25 | 1;
    return {{real(1) - 1, normal, 0},
            {real(1) - 2, normal + 1, 0},
            // Rounded twice, these fall on a tie: an fma through a wider float, and an integer through one.
            {near_one, real(1 + std::ldexp(1, -(digits_ + 1) / 2)), real(0x1p-120)},
            {past_a_tie, real(3), infinity(type_) + 1},
            {real(1 + 0x1p-11 + 0x1p-23), real(1), real(-1)},
            {real(1 + 0x1p-24), real(0x1p-140), real(0x1p-25)}};
  }

  Trial make(std::size_t n) {
    const std::size_t round = n / 8;
    switch (n % 8) {
      case 0:
      case 1: {
        const std::size_t pair = 2 * round + n % 8;
        return {edge(pair), edge(pair + pair / edges_.size()), edge(random_())};
      }
      case 2: return hard_quotient();
      case 3: return {hard_root(), ordinary(), ordinary()};
      case 4: {
        const Trial x = {ordinary(), ordinary()};
        return {x[0], x[1], real(-to_double(type_, x[0]) * to_double(type_, x[1]))};
      }
      // Few digits make ties, on the way to an integer or a narrower float.
      case 5: return {scaled(random_() >> (round % 2 == 0 ? 52 : 39), -50, 60), ordinary(), ordinary()};
      case 6: return {random_() & (sign_bit(type_) | (4 * smallest_normal(type_) - 1)), ordinary(), edge(random_())};
      default: return {any(), any(), any()};
    }
  }

 private:
  [[nodiscard]] Bits real(double number) const { return from_double(type_, number); }
  [[nodiscard]] Bits edge(std::size_t n) const { return edges_[n % edges_.size()]; }
  Bits any() { return random_() & all_ones(type_); }
  Bits significand() { return random_() >> (64 - digits_) | Bits{1} << (digits_ - 1); }
  Bits ordinary() { return scaled(significand(), -digits_ - 4, 8); }

  /// Of either sign, times one of `count` powers of two.
  Bits scaled(Bits whole, int least_exponent, unsigned count) {
    const int exponent = least_exponent + static_cast<int>(random_() % count);
    return real(std::ldexp(static_cast<double>(whole), exponent)) ^ (random_() & sign_bit(type_));
  }

  // A midpoint between two floats is an odd m of one more digit. These solve for operands whose exact result is as
  // near to one as any can be, as Kahan's tests of division and of square roots do.

  /// m * b = a * 2^(digits + 1) ± 1.
  Trial hard_quotient() {
    for (;;) {
      const Bits b = significand() | 1;
      Bits inverse = b;
      for (int step = 0; step < 5; ++step) inverse *= 2 - b * inverse;
      const Bits modulus = Bits{2} << digits_;
      const Bits m = std::max(inverse % modulus, -inverse % modulus);
      const auto a = static_cast<Bits>((U128{m} * b + 1) / modulus);
      if (a >> digits_ == 0) return {scaled(a, -digits_, 4), scaled(b, -digits_, 4), ordinary()};
    }
  }

  /// m * m = x * 2^(digits + 2) + r, for a small r that is 1 modulo 8.
  Bits hard_root() {
    const Bits r = 8 * (random_() % 4096 - 2048) + 1;
    Bits root = 1;
    for (int bit = 3; bit < digits_ + 2; ++bit)
      if (((root * root - r) >> bit & 1) != 0) root += Bits{1} << (bit - 1);
    const Bits m = std::max(root, (Bits{2} << digits_) - root);
    const auto x = static_cast<Bits>((U128{m} * m + (Bits{2} << digits_)) >> (digits_ + 2));
    return real(std::ldexp(static_cast<double>(x), -digits_));
  }

  Type type_;
  int digits_;
  std::vector<Bits> edges_;
  std::mt19937_64 random_;
};

}  // namespace

std::vector<Trial> make_trials(Type type, std::size_t count) {
  Maker maker(type);
  std::vector<Trial> trials = maker.famous();
  for (std::size_t n = 0; trials.size() < count; ++n) trials.push_back(maker.make(n));
  return trials;
}

}  // namespace samebits::devices::probe
