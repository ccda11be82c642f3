// Runs four rounds of a counted loop as one, so that `defer_rare_paths` can give their elementary functions one branch,
// or so that their loads are under way together where the driver must not unroll. The loop itself follows, for the
// rounds that are left over.
#include <algorithm>
#include <unordered_set>

#include "ir/loop_counters.hpp"
#include "passes/cost.hpp"
#include "passes/floats.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

using enum Op;

constexpr std::uint32_t rounds = 4;
/// The most that a round may cost. Beside more, a branch does not matter.
constexpr std::uint64_t budget = 128;

using Code = std::span<const Instruction>;

/// A loop of straight code that at most stores, but for one `if end <= counter { break }`.
struct Counted {
  std::size_t counter;  ///< Among its parameters.
  Bits step;
  Value end;
  bool is_signed;
  Code prelude;  ///< Before the comparison. It is the same in every round.
  Code work;     ///< After the `if`.
};

bool only_leaves(const Instruction& exit) {
  if (exit.op != If || !exit.results.empty()) return false;
  const Instruction& then = exit.regions[0].instructions[0];
  return then.op == Break && then.attributes.label != exit.attributes.label &&
         exit.regions[1].instructions[0].op == Yield;
}

bool uses_any(Code code, const Values& values) {
  return std::ranges::any_of(code, [&](const Instruction& each) {
    return std::ranges::find_first_of(each.operands, values) != each.operands.end();
  });
}

std::optional<Counted> match(const Kernel& kernel, const Instruction& loop) {
  const Region& body = loop.regions[0];
  const Code code = body.instructions;
  const auto is_plain = [](const Instruction& each) { return kind(each.op) <= Kind::Read; };
  const auto is_work = [&](const Instruction& each) { return is_plain(each) || each.op == Store; };
  const auto exit = std::ranges::find_if_not(code, is_plain);
  if (exit == code.begin() || !only_leaves(*exit) || code.back().op != Yield) return std::nullopt;
  const Instruction& test = exit[-1];
  if ((test.op != ULe && test.op != SLe) || exit->operands != test.results) return std::nullopt;

  const Code prelude(code.begin(), exit - 1);
  const Code work(exit + 1, code.end() - 1);
  const Value end = test.operands[0];
  const std::size_t counter = std::ranges::find(body.parameters, test.operands[1]) - body.parameters.begin();
  if (counter == body.parameters.size() || std::ranges::count(body.parameters, end) != 0 ||
      kernel.type(end) != Type::I32 || !std::ranges::all_of(work, is_work) || uses_any(prelude, body.parameters) ||
      uses_any({exit + 1, code.end()}, test.results))
    return std::nullopt;

  const auto may_change = [&](const Instruction& each) {
    return each.op == Load && kernel[each.attributes.memory].is_writable();
  };
  if (!std::ranges::all_of(work, is_plain) && std::ranges::any_of(prelude, may_change)) return std::nullopt;

  const auto next = std::ranges::find(work, Values{code.back().operands[counter]}, &Instruction::results);
  if (next == work.end() || next->op != Add || next->operands[0] != body.parameters[counter]) return std::nullopt;
  const Bits step = kernel.constant_bits(next->operands[1]).value_or(0);
  if (step == 0 || step >= 1U << 24) return std::nullopt;
  return Counted{counter, step, end, test.op == SLe, prelude, work};
}

/// Whether an elementary function depends on nothing that the round before has computed, but for the counter.
bool has_independent_function(const Region& body, const Counted& loop) {
  std::unordered_set<Value> carried(body.parameters.begin(), body.parameters.end());
  carried.erase(body.parameters[loop.counter]);
  return std::ranges::any_of(loop.work, [&](const Instruction& each) {
    const bool waits = std::ranges::any_of(each.operands, [&](Value operand) { return carried.contains(operand); });
    if (waits) carried.insert(each.results.begin(), each.results.end());
    return !waits && kind(each.op) == Kind::Elementary;
  });
}

bool loads_from_a_buffer(const Kernel& kernel, const Counted& loop) {
  return std::ranges::any_of(loop.work, [&](const Instruction& each) {
    return each.op == Load && kernel[each.attributes.memory].space == Space::Storage;
  });
}

class Jamming : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    const auto loop = instruction.op == Loop ? match(in, instruction) : std::nullopt;
    if (!loop || cost(instruction.regions[0]) > budget) return copy(instruction);
    const Region& body = instruction.regions[0];
    const bool pays = has_independent_function(body, *loop) ||
                      (loads_from_a_buffer(in, *loop) && is_unsafe_to_unroll(in, instruction));
    if (!pays) return copy(instruction);

    visit(loop->prelude);
    // Below this, the counter stays below the end for all the rounds. The maximum keeps it from wrapping.
    const Bits lead = (rounds - 1) * loop->step;
    const Value least = b.constant(Type::I32, lead + (loop->is_signed ? sign_bit(Type::I32) : 0));
    const Value end = b(Sub, b(loop->is_signed ? SMax : UMax, mapped(loop->end), least), b.constant(Type::I32, lead));
    const auto jammed = [&](Label label, Values state) {
      b.when(b(loop->is_signed ? SLe : ULe, end, state[loop->counter]), [&] { b.break_to(label, state); });
      for (std::uint32_t round = 0; round < rounds; ++round) {
        bind(body.parameters, state);
        visit(loop->work);
        state = mapped(body.instructions.back().operands);
      }
      b.yield(state);
    };
    copy(instruction, b.loop(mapped(instruction.operands), in.types(body.parameters), jammed));
  }
};

}  // namespace

Kernel jam_loops(const Kernel& kernel) { return Jamming(kernel).run(); }

}  // namespace samebits::passes
