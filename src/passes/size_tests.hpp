// Emits tests of whether an f32 is tiny, and gathers them in one verdict.
#pragma once

#include <map>

#include "ir/builder.hpp"

namespace samebits::passes {

/// Whether 0 < |x| < 2^exponent. It looks at the bits, so no device can flush x first.
ir::Value is_tiny(ir::Builder& b, ir::Value x, int exponent);

class SizeTests {
 public:
  /// `planned` has the threshold of each test that is to come.
  SizeTests(ir::Builder& builder, const std::map<ir::Value, int>& planned);

  void fail_if_tiny(ir::Value x, int threshold);
  void fail_if(ir::Value condition);
  /// Whether any has failed so far.
  ir::Value have_failed();

 private:
  ir::Builder& b_;
  const ir::Address flag_;
  std::map<int, ir::Address> worst_;  // for a threshold of many tests, the greatest smallness among their values
};

}  // namespace samebits::passes
