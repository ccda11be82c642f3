// Leaves only breaks from the innermost loop. A block whose early exits each skip all the rest becomes nested ifs, and
// any other a loop that runs once. A break that crosses loops leaves them one by one, with a flag among their results.
//
// Each flag serves one target and is set where the break was, so it is as uniform as that break, also to WGSL.
#include <algorithm>
#include <set>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

/// Early exits stop becoming ifs at this depth, since WGSL limits nesting.
constexpr std::uint32_t deepest_nesting = 16;

using Instructions = std::span<const Instruction>;

class ExitLegalization : public Rewriter {
 public:
  explicit ExitLegalization(const Kernel& kernel) : Rewriter(kernel), constructs_(kernel.label_count()) {
    for (const Routine& routine : in.routines) survey(routine.body);
    survey(in.body);
  }

 private:
  struct Construct {
    const Instruction* instruction = nullptr;
    bool is_target = false;
    std::set<Label> further_targets;  ///< Of the breaks that cross it.
  };

  /// A loop of the new kernel, and the construct that it stands for.
  struct Enclosing {
    Label old;
    Label label;
  };

  /// Returns the targets of the breaks that leave the region.
  std::set<Label> survey(const Region& region) {
    std::set<Label> targets;
    for (const Instruction& instruction : region.instructions) {
      const Label label = instruction.attributes.label;
      if (instruction.op == Op::Break) targets.insert(label);
      if (!instruction.is_construct()) continue;
      Construct& construct = constructs_[index(label)] = {&instruction, false, {}};
      for (const Region& inner : instruction.regions) construct.further_targets.merge(survey(inner));
      construct.is_target = construct.further_targets.erase(label) != 0;
      targets.insert(construct.further_targets.begin(), construct.further_targets.end());
    }
    return targets;
  }

  [[nodiscard]] const Construct& facts(Label label) const { return constructs_[index(label)]; }
  [[nodiscard]] std::vector<Type> types(Label label) const { return result_types(*facts(label).instruction); }

  /// The position of the first construct that holds a break to `target`, or else of the terminator.
  [[nodiscard]] std::size_t first_exit(Instructions code, Label target) const {
    const auto exits = [&](const Instruction& step) {
      return step.is_terminator() ||
             (step.is_construct() && facts(step.attributes.label).further_targets.contains(target));
    };
    return std::ranges::find_if(code, exits) - code.begin();
  }

  /// Whether each early exit is from an if that otherwise does nothing, so that the rest can become its second arm.
  [[nodiscard]] bool can_nest(Instructions code, Label target, std::uint32_t depth) const {
    const std::size_t position = first_exit(code, target);
    const Instruction& exit = code[position];
    if (exit.is_terminator()) return true;
    if (exit.op != Op::If || !exit.results.empty() || facts(exit.attributes.label).is_target) return false;
    const Instructions then = exit.regions[0].instructions;
    return depth < deepest_nesting && then.back().op == Op::Break && exit.regions[1].instructions[0].op == Op::Yield &&
           can_nest(then, target, depth + 1) && can_nest(code.subspan(position + 1), target, depth + 1);
  }

  /// Emits the code, and gives what it hands to the end of `target`.
  Values nest(Instructions code, Label target) {
    const std::size_t position = first_exit(code, target);
    const Instruction& exit = code[position];
    visit(code.first(position));
    if (exit.op == Op::Break && exit.attributes.label != target) visit(exit);
    if (b.is_closed()) return b.zeros(types(target));
    if (exit.is_terminator()) return mapped(exit.operands);
    return branch(exit, exit.regions[0].instructions, code.subspan(position + 1), target);
  }

  Values branch(const Instruction& test, Instructions then, Instructions otherwise, Label target) {
    const auto arm = [&](Instructions code) { return [=, this](Label) { b.yield(nest(code, target)); }; };
    ++depth_;
    Values results = b.branch(mapped(test.operands[0]), types(target), arm(then), arm(otherwise));
    --depth_;
    return results;
  }

  void rewrite(const Instruction& instruction) override {
    const Label label = instruction.attributes.label;
    if (instruction.op == Op::Break) return leave(label, mapped(instruction.operands));
    if (!instruction.is_construct()) return copy(instruction);
    const auto nests = [&](const Region& region) { return can_nest(region.instructions, label, depth_); };
    if (instruction.op == Op::Loop || !std::ranges::all_of(instruction.regions, nests)) return emit_loop(instruction);
    const Instructions first = instruction.regions[0].instructions;
    bind(instruction.results, instruction.op == Op::Block
                                  ? nest(first, label)
                                  : branch(instruction, first, instruction.regions[1].instructions, label));
  }

  /// Its results are the construct's, and then for each further target a flag and that target's results.
  void emit_loop(const Instruction& construct) {
    const Label old = construct.attributes.label;
    std::vector<Type> all = types(old);
    for (const Label target : facts(old).further_targets) {
      all.push_back(Type::Bool);
      std::ranges::copy(types(target), std::back_inserter(all));
    }

    const Values initial = construct.op == Op::Loop ? mapped(construct.operands) : Values();
    const Values results = b.loop(initial, all, [&](Label label, const Values& parameters) {
      loops_.push_back({old, label});
      ++depth_;
      fill_loop(construct, parameters);
      --depth_;
      loops_.pop_back();
    });

    bind(construct.results, results);
    auto next = results.begin() + std::ssize(construct.results);
    for (const Label target : facts(old).further_targets) {
      const Value flag = *next++;
      const auto first = std::exchange(next, next + std::ssize(types(target)));
      b.when(flag, [&] { leave(target, {first, next}); });
    }
  }

  void fill_loop(const Instruction& construct, const Values& parameters) {
    const Label old = construct.attributes.label;
    const auto run_once = [&](const Region& region) {
      const Instruction& last = region.instructions.back();
      const Values results = inline_region(region);
      leave(last.op == Op::Break ? last.attributes.label : old, results);
    };
    if (construct.op == Op::If) b.when(mapped(construct.operands[0]), [&] { run_once(construct.regions[0]); });
    if (construct.op != Op::Loop) return run_once(construct.regions.back());

    // WGSL refuses a loop without a break, even where nothing reaches it.
    if (!facts(old).is_target && facts(old).further_targets.empty())
      b.when(b.boolean(false), [&] { leave(old, b.zeros(types(old))); });
    bind(construct.regions[0].parameters, parameters);
    visit(construct.regions[0].instructions);
  }

  void leave(Label target, const Values& results) {
    const Enclosing loop = loops_.back();
    Values all;
    const auto add_results = [&](Label label) {
      std::ranges::copy(label == target ? results : b.zeros(types(label)), std::back_inserter(all));
    };
    add_results(loop.old);
    for (const Label further : facts(loop.old).further_targets) {
      all.push_back(b.boolean(further == target));
      add_results(further);
    }
    b.break_to(loop.label, std::move(all));
  }

  std::vector<Construct> constructs_;  // by label
  std::vector<Enclosing> loops_;
  std::uint32_t depth_ = 0;
};

}  // namespace

Kernel legalize_exits(const Kernel& kernel) { return ExitLegalization(kernel).run(); }

}  // namespace samebits::passes
