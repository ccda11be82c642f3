// Loads, stores and atomics of a gang.
#pragma once

#include "codegen/llvm/values.hpp"

namespace samebits::codegen::simd {

/// Where a memory is.
struct Place {
  llvm::Value* base = nullptr;
  bool is_per_lane = false;  ///< Each element is a vector, with a copy for each lane.
};

/// Writes a run of loads or stores (see ir/access_run.hpp) or one atomic, and defines the results.
void write_accesses(LaneBuilder& b, ValueMap& values, std::span<const ir::Instruction> run, Place place);

/// Elements `positions` of an array of `type` in the lanes of `mask`, and zero in the others.
llvm::Value* gather(LaneBuilder& b, llvm::Type* type, llvm::Value* base, llvm::Value* positions, llvm::Value* mask);

}  // namespace samebits::codegen::simd
