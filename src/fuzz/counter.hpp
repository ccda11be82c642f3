// The counter that makes a random loop end.
#pragma once

#include "fuzz/draft.hpp"

namespace samebits::fuzz {

/// Goes from `start` by `step`, and is done after at most `trips` steps. It may be asked before or after each.
struct Counter {
  /// Builds, before the loop, what the counter needs.
  Counter(Draft& draft, std::uint32_t most_trips, Spread spread);

  Value is_done(Draft& draft, Value counter) const;

  std::uint32_t trips;
  Value start = {};
  Value step = {};
  Value end = {};
  Op compare = Op::Eq;  ///< Of the end with the counter; the other way round if it counts down.
  bool counts_down = false;
};

}  // namespace samebits::fuzz
