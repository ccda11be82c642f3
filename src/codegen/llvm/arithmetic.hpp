// The operations that only compute, on scalars and on vectors alike.
#pragma once

#include "codegen/llvm/lane_builder.hpp"
#include "ir/operation.hpp"

namespace samebits::codegen::simd {

/// The operands are all scalars or all vectors, but for the condition of a select.
llvm::Value* compute(LaneBuilder& b, ir::Op op, ir::Typing typing, const Registers& operands);

}  // namespace samebits::codegen::simd
