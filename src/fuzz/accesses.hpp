// Random loads, stores and atomics that keep to the rule of their area.
#pragma once

#include "fuzz/areas.hpp"

namespace samebits::fuzz {

/// Each of these is a run of one to four adjacent accesses with one index. What they read goes on offer.
void random_read(Draft& draft, const Area& area, Spread spread = Spread::Any);
void random_write(Draft& draft, const Area& area);

/// Gives each element of a private array, or of an invocation's cells, a value from an input.
void fill(Draft& draft, const Area& area, const Area& input, Value global_index);

/// Any atomic on a cell of an owned area, or the one that an accumulating area takes.
void random_atomic(Draft& draft, const Area& area);

/// Passes a value to another active lane through an owned area, between two subgroup barriers.
void exchange_in_subgroup(Draft& draft, const Area& area);

/// Takes values to the first binding, each to a column of its own.
class Output {
 public:
  Output(Draft& draft, Value global_index) : draft_(draft), row_(global_index) {}

  /// In a loop, the value may be mixed into what the column holds, so that every iteration shows.
  void write(Value value, bool in_loop);
  [[nodiscard]] std::uint32_t bytes() const { return bytes_; }

 private:
  Draft& draft_;
  Value row_;
  std::uint32_t bytes_ = 0;
};

}  // namespace samebits::fuzz
