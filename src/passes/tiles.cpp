// An invocation gathers its own tests in a register, and sets the workgroup's flag only at a barrier, so that no branch
// comes between its loads and its stores. The flag may be read while it is being set, hence the atomics.
#include "passes/tiles.hpp"

#include "passes/size_tests.hpp"

namespace samebits::passes {
namespace {

using enum Op;

/// A driver may put the flag first. With one word, it would keep the tiles from being loaded as vectors.
constexpr std::uint32_t flag_words = 4;
/// The flag, and what the writers add for votes.
constexpr std::uint64_t spare_bytes = 48;
constexpr std::uint64_t most_padding = 12;

bool has_room(const Kernel& kernel, const Profile& profile) {
  std::uint64_t bytes = spare_bytes;
  for (const Memory& array : kernel.memories) {
    if (array.space != Space::Workgroup) continue;
    const auto length = kernel.constant_bits(array.length);
    if (!length) return false;
    bytes += std::max<Bits>(*length, 1) * std::max(byte_size(array.element), 4U) + most_padding;
  }
  return bytes <= profile.workgroup_bytes;
}

}  // namespace

Tiles find_tiles(const Kernel& kernel, const Speculation& facts, const Profile& profile) {
  Tiles tiles;
  if (!has_room(kernel, profile)) return tiles;
  for_each_instruction(kernel.body, [&](const Instruction& loop) {
    if (loop.op != Loop || facts.stretch_from(loop).empty()) return;
    if (!any_within(loop, [&](const Instruction& step) { return facts.is_at_risk(step); })) return;
    for_each_instruction(loop.regions[0], [&](const Instruction& load) {
      if (load.op != Load) return;
      const Memory& array = kernel[load.attributes.memory];
      if (array.space == Space::Workgroup && array.element == Type::F32) tiles.insert(load.attributes.memory);
    });
  });
  return tiles;
}

bool reads_tiles(const Instruction& instruction, const Tiles& tiles) {
  return any_within(instruction,
                    [&](const Instruction& step) { return step.op == Load && tiles.contains(step.attributes.memory); });
}

TileWatch::TileWatch(Builder& builder, const Tiles& tiles)
    : b_(builder),
      tiles_(tiles),
      own_(b_.variable("has_stored_tiny", Type::Bool)),
      shared_(
          b_.element(b_.array("holds_tiny", Space::Workgroup, Type::I32, b_.i32(flag_words)), Type::I32, b_.i32(0))) {
  b_.store(own_, b_.boolean(false));
  b_.atomic(Atomic, shared_, {b_.i32(0)}, And);
  b_.emit(Barrier);
}

/// A float atomic has made its array one of integers, so only stores write to a tile.
void TileWatch::precede(const Instruction& instruction, const Values& operands) {
  const Op op = instruction.op;
  if (op == Store && tiles_.contains(instruction.attributes.memory)) {
    const Value stores_tiny = b_(And, operands[1], is_tiny(b_, operands[2], strict_threshold));
    b_.store(own_, b_(Or, b_.load(Type::Bool, own_), stores_tiny));
  }
  if (op == Fence || op == SubgroupBarrier || kind(op) == Kind::Workgroup) {
    Address if_tiny = shared_;
    if_tiny.guard = b_.load(Type::Bool, own_);
    b_.atomic(Atomic, if_tiny, {b_.i32(1)}, Or);
  }
}

Value TileWatch::is_wary() {
  const Value flag = b_.atomic(Atomic, shared_, {b_.i32(0)}, Or);
  return b_(Or, b_.load(Type::Bool, own_), b_(Ne, flag, b_.i32(0)));
}

}  // namespace samebits::passes
