// Seeded choices that are the same on every platform.
//
// C++ leaves the order of a call's arguments, and of most operands, to the compiler. So no expression may draw twice,
// except in a braced list or across ?:, && and ||.
#pragma once

#include <initializer_list>
#include <random>
#include <ranges>

#include "ir/type.hpp"

namespace samebits::fuzz {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::uint64_t bound) { return static_cast<std::uint32_t>(bits() % bound); }
  /// Both ends included.
  std::uint32_t between(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1ULL); }
  bool percent(std::uint32_t chance) { return below(100) < chance; }

  template <std::ranges::random_access_range Range>
  std::ranges::range_value_t<Range> one_of(const Range& choices) {
    return choices[below(std::ranges::size(choices))];
  }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }

  /// A value at which implementations tend to part: a limit, a tie, a subnormal, a NaN with a payload, or a neighbour.
  ir::Bits edge(ir::Type type);
  /// A value that stays informative through a chain of operations.
  ir::Bits ordinary(ir::Type type);

 private:
  ir::Bits float_edge(ir::Type type);
  /// Of either sign, between 2^exponent and twice that.
  ir::Bits float_near(ir::Type type, int exponent);

  std::mt19937_64 engine_;
};

}  // namespace samebits::fuzz
