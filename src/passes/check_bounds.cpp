// Bounds checks. Each is one unsigned comparison of the index with a limit that is computed once, at the start.
#include "passes/passes.hpp"
#include "passes/ranges.hpp"

namespace samebits::passes {
namespace {

class BoundsChecking : public Rewriter {
 public:
  BoundsChecking(const Kernel& kernel, std::uint32_t gang_lanes) : Rewriter(kernel), ranges_(kernel, gang_lanes) {}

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
    return is_binding(memory.space) ? std::nullopt : std::optional(in.bytes(memory));
  }

  /// How many indices are in bounds. With a stride of zero, the index counts as zero.
  Value limit(const Reach& reach) {
    if (reach.end > all_ones(Type::I32)) return b.i32(0);
    const auto fixed = fixed_size(reach.memory);
    const Value size = fixed ? b.constant(Type::I32, *fixed) : b.apply(Op::Size, {}, {.memory = reach.memory});
    const Value end = b.constant(Type::I32, reach.end);
    const Value further = b(Op::UDiv, b(Op::Sub, size, end), b.i32(std::max(reach.stride, 1U)));
    const Value count = b(Op::Add, further, b.i32(1));
    return b(Op::Select, b(Op::ULt, size, end), b.i32(0), count);
  }

  void rewrite_body() override {
    for_each_instruction(in.body, [&](const Instruction& access) {
      if (is_access(access.op) && !fixed_size(access.attributes.memory) && !limits_.contains(reach(access)))
        limits_[reach(access)] = limit(reach(access));
    });
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    if (is_access(instruction.op)) return check(instruction);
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
      operands[1] = b(Op::And, operands[1], b(Op::ULt, operands[0], size ? limit(where) : limits_[where]));
    copy(access, operands);
  }

  const Ranges ranges_;
  std::map<Reach, Value> limits_;
};

}  // namespace

Kernel check_bounds(const Kernel& kernel, std::uint32_t gang_lanes) { return BoundsChecking(kernel, gang_lanes).run(); }

}  // namespace samebits::passes
