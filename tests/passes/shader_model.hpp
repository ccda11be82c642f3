// A device that runs lowered shaders on the reference interpreter, and hangs wherever a real one would be undefined.
#pragma once

#include "fuzz/generator.hpp"
#include "ir/specialize.hpp"
#include "passes/rewriter.hpp"
#include "reference/interpreter.hpp"

namespace samebits::passes {

using Contents = std::vector<std::vector<std::byte>>;

inline std::uint32_t padded(std::size_t bytes) { return static_cast<std::uint32_t>((bytes + 3) / 4 * 4); }

/// What the bindings hold after a specialized kernel has run.
inline Contents interpret(const Kernel& kernel, const fuzz::Case& example, bool pads = false, bool check_races = true) {
  Contents contents;
  std::vector<Argument> arguments;
  for (const fuzz::Input& input : example.inputs) {
    auto& bytes = contents.emplace_back(input.bytes);
    if (pads) bytes.resize(padded(bytes.size()), std::byte{0xa5});
    arguments.push_back({bytes.data(), static_cast<std::uint32_t>(bytes.size()), input.image_shape});
  }
  reference::run(kernel, example.groups, arguments, {.check_races = check_races, .step_limit = 1 << 16});
  for (std::size_t i = 0; i < contents.size(); ++i) contents[i].resize(example.inputs[i].bytes.size());
  return contents;
}

/// Spells the operations that only lowering makes as those of a source kernel.
class ShaderModel : public Rewriter {
 public:
  ShaderModel(const Kernel& shader, const fuzz::Case& example) : Rewriter(shader), example_(example) {}

 private:
  /// Workgroup memory starts as rubbish.
  void rewrite_body() override {
    for (std::uint32_t i = 0; i < in.memories.size(); ++i) {
      const Memory& array = in.memories[i];
      if (array.space != Space::Workgroup) continue;
      b.when(b(Op::Eq, b.query(Op::LocalIndex), b.i32(0)), [&] {
        b.repeat(mapped(array.length), [&](Value element) {
          b.store(b.element(MemoryId{i}, array.element, element), b.constant(array.element, 0x5a5a5a5a5a5a5a5a));
        });
      });
    }
    b.emit(Op::Barrier);
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    using enum Op;
    const Values x = mapped(instruction.operands);
    const Op op = instruction.op;
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    const auto like_last = [&](Bits bits) { return b.constant(b.type(x.back()), bits); };
    if (op == Gang) return give(b.query(SubgroupId));
    if (op == GangLane) return give(b.query(SubgroupLane));
    if (op == GangAny) return give(b(Ne, b(Ballot, x[0]), b.i32(0)));
    if (op == WorkgroupAny) return give(vote(x[0]));
    if (op == RsqrtEstimate) return give(b(Rsqrt, x[0]));
    if (op == Size) return give(b.i32(example_.inputs[index(instruction.attributes.memory)].bytes.size()));

    if (op == UDiv || op == SDiv || op == URem || op == SRem) hang_if(b(Eq, x[1], like_last(0)));
    if (op == Shl || op == LShr || op == AShr) hang_if(b(ULe, like_last(bit_width(b.type(x[1]))), x[1]));
    if (is_access(op)) hang_if(b(And, x[1], is_outside(instruction)));
    copy(instruction, x);
  }

  Value is_outside(const Instruction& access) {
    const Address place = address(access);
    const Memory& memory = in[place.memory];
    const Bits bytes =
        is_binding(memory.space) ? padded(example_.inputs[index(place.memory)].bytes.size()) : in.bytes(memory);
    const Bits end = Bits{place.offset} + byte_size(in.accessed_type(access));
    if (end > bytes || place.stride == 0) return b.boolean(end > bytes);
    return b(Op::ULt, b.constant(Type::I32, (bytes - end) / place.stride), place.index);
  }

  void hang_if(Value condition) {
    b.when(condition, [&] { b.loop({}, {}, [](Label, const Values&) {}); });
  }

  Value vote(Value condition) {
    const Address votes = b.element(b.array("votes", Space::Workgroup, Type::I32, b.i32(1)), Type::I32, b.i32(0));
    b.when(condition, [&] { b.atomic(Op::Atomic, votes, {b.i32(1)}, Op::Or); });
    b.emit(Op::Barrier);
    const Value verdict = b(Op::Ne, b.load(Type::I32, votes), b.i32(0));
    b.emit(Op::Barrier);
    b.atomic(Op::Atomic, votes, {b.i32(0)}, Op::And);
    b.emit(Op::Barrier);
    return verdict;
  }

  const fuzz::Case& example_;
};

/// The atomics that stand for a narrow store share their word with other accesses, which the reference calls a race.
inline Contents run_shader(const Kernel& shader, const fuzz::Case& example) {
  const bool stores_fields = any_instruction(shader.body, [&](const Instruction& access) {
    return access.op == Op::Atomic && access.attributes.combine == Op::And &&
           is_binding(shader[access.attributes.memory].space);
  });
  const Kernel specialized = specialize(shader);
  return interpret(ShaderModel(specialized, example).run(), example, true, !stores_fields);
}

}  // namespace samebits::passes
