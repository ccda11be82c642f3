// The operands on which the probe tries each expression.
#pragma once

#include <vector>

#include "devices/probe/experiments.hpp"

namespace samebits::devices::probe {

/// The same on every machine, with the most telling first. The type is f32 or f64; integers take their bits.
std::vector<Trial> make_trials(ir::Type type, std::size_t count);

}  // namespace samebits::devices::probe
