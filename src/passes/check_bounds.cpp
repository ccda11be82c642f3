// Bounds checks. Each is one unsigned comparison of the index with a limit that is computed once, at the start.
#include "passes/passes.hpp"
#include "passes/ranges.hpp"

namespace samebits::passes {
namespace {

class BoundsChecking : public Rewriter {
 public:
  BoundsChecking(const Kernel& kernel, std::uint32_t gang_lanes, Images images)
      : Rewriter(kernel), ranges_(kernel, gang_lanes), images_(images) {}

 private:
  /// An access, but for its index.
  struct Reach {
    MemoryId memory;
    std::uint32_t stride;
    std::uint64_t end;  ///< Of the bytes that it touches at index zero.
    auto operator<=>(const Reach&) const = default;
  };

  [[nodiscard]] Reach reach(const Instruction& access) const {
    const Attributes& at = access.attributes;
    return {at.memory, at.stride, std::uint64_t{at.offset} + byte_size(in.accessed_type(access))};
  }

  [[nodiscard]] std::optional<std::uint64_t> fixed_size(MemoryId id) const {
    const Memory& memory = in[id];
    if (memory.space == Space::Push) return memory.binding.fixed_bytes;
    return is_binding(memory.space) || !in.is_constant(memory.length) ? std::nullopt : std::optional(in.bytes(memory));
  }

  Value size_of(MemoryId id) {
    if (const auto fixed = fixed_size(id)) return b.constant(Type::I32, *fixed);
    if (is_binding(in[id].space)) return b.apply(Op::Size, {}, {.memory = id});
    return b(Op::Mul, out[id].length, b.i32(byte_size(in[id].element)));
  }

  /// The guard of an access to a real image already says that its texel exists.
  [[nodiscard]] bool needs_check(const Instruction& access) const {
    return is_access(access.op) && (images_ != Images::Texels || in[access.attributes.memory].space != Space::Image);
  }

  /// How many indices are in bounds. With a stride of zero, the index counts as zero.
  Value limit(const Reach& reach) {
    if (reach.end > all_ones(Type::I32)) return b.i32(0);
    const Value size = size_of(reach.memory);
    const Value end = b.constant(Type::I32, reach.end);
    const Value further = b(Op::UDiv, b(Op::Sub, size, end), b.i32(std::max(reach.stride, 1U)));
    const Value count = b(Op::Add, further, b.i32(1));
    return b(Op::Select, b(Op::ULt, size, end), b.i32(0), count);
  }

  void rewrite_body() override {
    for_each_instruction(in.body, [&](const Instruction& access) {
      if (needs_check(access) && !fixed_size(access.attributes.memory) && !limits_.contains(reach(access)))
        limits_[reach(access)] = limit(reach(access));
    });
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    if (needs_check(instruction)) return check(instruction);
    if (kind(instruction.op) != Kind::Exact) return copy(instruction);
    const Range range = ranges_.of(instruction.result());
    if (range.least != range.most) return copy(instruction);
    bind(instruction.result(), b.constant(in.type(instruction.result()), range.least));
  }

  void check(const Instruction& access) {
    const Reach where = reach(access);
    const auto size = fixed_size(where.memory);
    Values operands = mapped(access.operands);
    if (where.stride == 0) operands[0] = b.i32(0);
    if (!size || ranges_.of_index(access).most * where.stride + where.end > *size)
      operands[1] =
          b(Op::And, operands[1], b(Op::ULt, operands[0], limits_.contains(where) ? limits_[where] : limit(where)));
    copy(access, operands);
  }

  const Ranges ranges_;
  const Images images_;
  std::map<Reach, Value> limits_;
};

}  // namespace

Kernel check_bounds(const Kernel& kernel, std::uint32_t gang_lanes, Images images) {
  return BoundsChecking(kernel, gang_lanes, images).run();
}

}  // namespace samebits::passes
