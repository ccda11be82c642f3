// The memories of a random kernel, each with the rule that keeps its accesses free of races.
#pragma once

#include "fuzz/draft.hpp"

namespace samebits::fuzz {

enum class Rule : std::uint8_t {
  ReadOnly,
  Private,
  Owned,         ///< Each invocation touches only its own cells.
  Lent,          ///< Between two barriers: any invocation reads the cells of any in its workgroup.
  Accumulating,  ///< Any invocation applies the one commuting atomic anywhere, and ignores its result.
};

struct Area {
  ir::MemoryId id = {};
  Rule rule = Rule::ReadOnly;
  Type type = Type::I32;    ///< Of an array's elements, or of most accesses to a binding.
  std::uint32_t bytes = 0;  ///< About its size; indices are chosen around this.
  Op combine = {};

  // The cells of an owner are at byte `(plane * owners + owner) * cell_bytes`, for every plane.
  std::uint32_t owners = 0;
  std::uint32_t planes = 0;
  std::uint32_t cell_bytes = 0;
  Value owner = {};
  /// If a workgroup's owners are consecutive, the first of them.
  std::optional<Value> first_owner;
};

/// Declares the bindings, the constant tables and the workgroup arrays, starting with an input for each type of the
/// theme. Those that have owners still need `assign_owners`. Memory 0 is declared too, but left to `Output`.
std::vector<Area> declare_areas(Draft& draft, std::vector<Input>& inputs);

Area declare_private_area(Draft& draft);

/// Computes, at the start of the body, a number for the invocation that no other shares.
Value global_index(Draft& draft);
void assign_owners(Draft& draft, std::vector<Area>& areas, Value global_index);

}  // namespace samebits::fuzz
