// A tile is a workgroup array of f32 that a loop reads. Each of its values is stored once and loaded many times, so it
// is tested for being tiny as it is stored.
#pragma once

#include "passes/speculation.hpp"

namespace samebits::passes {

/// None, if the workgroup's memory has no room for a TileWatch.
Tiles find_tiles(const Kernel& kernel, const Speculation& facts, const Profile& profile);

/// Whether an instruction loads from one of the tiles, or holds one that does.
bool reads_tiles(const Instruction& instruction, const Tiles& tiles);

/// Emits code that knows whether any tile may hold a tiny value.
class TileWatch {
 public:
  /// The whole workgroup must come here, before it stores to a tile.
  TileWatch(Builder& builder, const Tiles& tiles);

  /// Emits what must come before an instruction, which now has these operands.
  void precede(const Instruction& instruction, const Values& operands);
  /// It holds if any store that this invocation can see was of a tiny value.
  Value is_wary();

 private:
  Builder& b_;
  const Tiles& tiles_;
  const Address own_;
  const Address shared_;
};

}  // namespace samebits::passes
