// The expressions that the probe tries, and what each must give.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/builder.hpp"
#include "passes/profile.hpp"

namespace samebits::devices::probe {

using Feature = bool passes::Profile::*;

/// The operands a, b and c.
using Trial = std::array<ir::Bits, 3>;

struct Experiment {
  Feature feature;  ///< That a device lacks if it gets this wrong.
  ir::Type type;    ///< Of the operands and constants.
  /// In postfix: operands, numbers, and the names of operations, a conversion's with its type after a colon.
  std::string_view expression;
};

/// Those of the features that a profile has.
std::vector<Experiment> experiments_of(const passes::Profile& profile);

/// The bits of the result, as an i32 or an i64. The workgroup has 64 invocations, and all of them get here together.
ir::Value build(ir::Builder& b, const Experiment& experiment, const std::array<ir::Value, 3>& operands);

inline constexpr std::uint32_t invocations = 64;

struct Expectation {
  ir::Bits kept = 0;
  ir::Bits flushed = 0;
  bool meets_subnormal = false;  ///< Some f32 operation does. Otherwise only `kept` counts.
};

Expectation expect(const Experiment& experiment, const Trial& operands);

/// The features that say what becomes of subnormals.
inline constexpr std::array subnormal_modes = {&passes::Profile::keeps_subnormals,
                                               &passes::Profile::flushes_subnormals};

/// What one of those promises of a result that meets a subnormal, if anything.
std::optional<ir::Bits> promise_of(Feature mode, const Experiment& experiment, const Expectation& expected);

}  // namespace samebits::devices::probe
