// Holds each value for each invocation of a workgroup.
#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace samebits::reference {

/// A value has a row with a place for each invocation. Regions that never run at once share their rows.
class Registers {
 public:
  explicit Registers(const ir::Kernel& kernel);

  ir::Bits* operator[](ir::Value value) { return &bits_[rows_[index(value)] * invocations_]; }

 private:
  /// Gives rows from `first` on to the values of a region, and returns the first row that it leaves free.
  std::size_t assign(const ir::Region& region, std::size_t first);

  std::size_t invocations_;
  std::vector<std::size_t> rows_;
  std::vector<ir::Bits> bits_;
};

}  // namespace samebits::reference
