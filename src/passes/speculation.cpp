// Plans the tests of a stretch, greedily.
#include "passes/speculation.hpp"

#include <algorithm>

#include "passes/floats.hpp"

namespace samebits::passes {
namespace {

/// Tests that fail less often than the strict one. The last keeps no more than a sum normal.
constexpr std::array lenient_thresholds = {-63, -80, -103};
/// How many instructions may be gone through in search of those.
constexpr std::size_t search_budget = 1 << 18;

/// A call might never return from wrong arguments.
bool is_repeatable(const Instruction& instruction) {
  const auto is_unfit = [&](const Instruction& step) {
    if (step.op == Op::Loop) return &step != &instruction;
    return kind(step.op) > Kind::Read && !step.is_construct() && !step.is_terminator();
  };
  return !instruction.is_terminator() && !any_within(instruction, is_unfit) &&
         !(instruction.is_construct() && has_outward_break(instruction));
}

bool is_computed(const Instruction& instruction) {
  return kind(instruction.op) == Kind::Arithmetic || kind(instruction.op) == Kind::Elementary;
}

std::vector<Grid> grids_of(const Values& values, const auto& grid) {
  std::vector<Grid> grids;
  for (const Value value : values) grids.push_back(grid(value));
  return grids;
}

/// The grid of one result of an instruction, from those of the values before it.
Grid derive(const Kernel& kernel, const Joins& joins, const Instruction& instruction, Value result, const auto& grid) {
  if (kernel.type(result) != Type::F32 || (instruction.operands.empty() && !instruction.is_construct())) return {};
  if (instruction.is_construct()) {
    Grid joined = Grid::of_constant(infinity(Type::F32));
    for (const Value source : joins.sources(result)) joined = joined.joined(grid(source));
    return joined;
  }
  const Op op = instruction.op;
  const Grid exact = result_grid(op, kernel.type(instruction.operands.back()), grids_of(instruction.operands, grid));
  return is_computed(instruction) && kernel.denormals == Denormals::Flush ? exact.above(-126) : exact;
}

}  // namespace

class Speculation::Planner {
 public:
  /// It adds strict tests to those that it is given.
  Planner(const Speculation& facts, const Tiles& tiles, std::map<Value, int> tests)
      : facts_(facts), tiles_(tiles), plan_{.thresholds = std::move(tests)} {}

  Plan run(Stretch stretch) {
    scan(stretch);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Grid grid(Value value) const {
    const auto derived = derived_.find(value);
    const Grid untested = derived == derived_.end() ? facts_.grid(value) : derived->second;
    const auto test = plan_.thresholds.find(value);
    return test == plan_.thresholds.end() ? untested : untested.above(test->second);
  }

  void scan(Stretch instructions) {
    for (const Instruction& instruction : instructions) {
      if (instruction.op == Op::Loop) {
        scan_loop(instruction);
      } else {
        for (const Region& inner : instruction.regions) scan(inner.instructions);
      }
      const bool changes_sign = instruction.op == Op::FNeg || instruction.op == Op::FAbs;
      if (facts_.is_at_risk(instruction) && !(changes_sign ? is_safe_with(instruction, {}) : make_safe(instruction)))
        plan_.unsafe.insert(&instruction);
      for (const Value result : instruction.results)
        derived_[result] = derive(facts_.kernel_, facts_.joins_, instruction, result, [&](Value v) { return grid(v); });
      if (instruction.op == Op::Load && tiles_.contains(instruction.attributes.memory))
        derived_[instruction.result()] = Grid{}.above(strict_threshold);
    }
  }

  /// A running sum stays on the grid of 2^-126 by itself, so it needs a test only before the loop.
  void scan_loop(const Instruction& loop) {
    const Region& body = loop.regions[0];
    const Values& next = body.instructions.back().operands;
    for (const Value parameter : body.parameters) derived_[parameter] = {.step = -126, .least = -126};
    scan(body.instructions);
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      const Value parameter = body.parameters[i];
      if (facts_.kernel_.type(parameter) != Type::F32 || plan_.thresholds.contains(parameter)) continue;
      if (only_leaves(loop, parameter)) continue;
      if (body.instructions.back().op == Op::Yield && grid(next[i]).step < -126) {
        test(parameter);
      } else if (grid(loop.operands[i]).step < -126) {
        test(loop.operands[i]);
      }
    }
  }

  [[nodiscard]] bool only_leaves(const Instruction& loop, Value parameter) const {
    std::ptrdiff_t exits = 0;
    for_each_instruction(loop.regions[0], [&](const Instruction& step) {
      if (step.op == Op::Break && step.attributes.label == loop.attributes.label)
        exits += std::ranges::count(step.operands, parameter);
    });
    return exits == facts_.uses_[index(parameter)];
  }

  [[nodiscard]] bool is_safe_with(const Instruction& instruction, const Values& tests) const {
    return is_safe(instruction.op, grids_of(instruction.operands, [&](Value value) {
                     return std::ranges::count(tests, value) == 0 ? grid(value) : grid(value).above(strict_threshold);
                   }));
  }

  /// Tests all that may help, less what proves needless. A value with many uses is the last to be let off.
  bool make_safe(const Instruction& instruction) {
    Values tests = instruction.operands;
    std::erase_if(tests, [&](Value value) { return facts_.kernel_.is_constant(value); });
    if (!is_safe_with(instruction, tests)) return false;
    Values candidates = tests;
    std::ranges::sort(candidates, {}, [&](Value v) { return std::tuple(facts_.uses_[index(v)], -grid(v).least, v); });
    for (const Value candidate : candidates) {
      Values fewer = tests;
      std::erase(fewer, candidate);
      if (is_safe_with(instruction, fewer)) tests = std::move(fewer);
    }
    for (const Value value : tests) test(value);
    return true;
  }

  void test(Value value) { plan_.thresholds[value] = strict_threshold; }

  const Speculation& facts_;
  const Tiles& tiles_;
  Plan plan_;
  std::unordered_map<Value, Grid> derived_;
};

Speculation::Speculation(const Kernel& kernel, const Profile& profile)
    : kernel_(kernel),
      profile_(profile),
      joins_(kernel),
      grids_(kernel.value_count()),
      uses_(kernel.value_count()),
      barrier_conditions_(kernel) {
  for (std::uint32_t i = 0; i < kernel.value_count(); ++i)
    if (const auto bits = kernel.constant_bits(Value{i}); bits && kernel.type(Value{i}) == Type::F32)
      grids_[i] = Grid::of_constant(*bits);
  for (const Routine& routine : kernel.routines) survey(routine.body);
  survey(kernel.body);
  for (const Routine& routine : kernel.routines) find_stretches(routine.body);
  find_stretches(kernel.body);
}

void Speculation::survey(const Region& region) {
  for (const Instruction& instruction : region.instructions) {
    for (const Value operand : instruction.operands) ++uses_[index(operand)];
    for (const Region& inner : instruction.regions) survey(inner);
    for (const Value result : instruction.results)
      grids_[index(result)] = derive(kernel_, joins_, instruction, result, [&](Value value) { return grid(value); });
  }
}

void Speculation::find_stretches(const Region& region) {
  const Instruction* first = nullptr;
  for (const Instruction& instruction : region.instructions) {
    const bool decides_barriers = barrier_conditions_.depend_on(instruction);
    if (!is_repeatable(instruction) || (decides_barriers && instruction.is_construct())) {
      first = nullptr;
      for (const Region& inner : instruction.regions) find_stretches(inner);
    } else if (instruction.op == Op::Loop ||
               (decides_barriers && (is_computed(instruction) || is_at_risk(instruction)))) {
      first = nullptr;
      stretches_[&instruction] = {&instruction, 1};
    } else {
      if (first == nullptr) first = &instruction;
      stretches_[first] = {first, &instruction + 1};
      // A power is often tiny, as a highlight is away from its centre. Then only what follows it has to run again.
      if (instruction.op == Op::Pow) first = nullptr;
    }
  }
}

bool Speculation::is_at_risk(const Instruction& instruction) const {
  const Op op = instruction.op;
  if (!is_on_grid(op) && op != Op::FNeg && op != Op::FAbs) return false;
  const Typing typing = kernel_.typing(instruction);
  if (typing.operand != Type::F32 || !is_native(op, typing, profile_)) return false;
  if (op == Op::FNe && instruction.operands[0] == instruction.operands[1]) return false;
  return !is_safe(op, grids_of(instruction.operands, [&](Value value) { return grid(value); }));
}

Stretch Speculation::stretch_from(const Instruction& first) const {
  const auto found = stretches_.find(&first);
  return found == stretches_.end() ? Stretch() : found->second;
}

Plan Speculation::plan(Stretch stretch, const Tiles& tiles) const {
  std::size_t size = 0;
  bool has_risk = false;
  for (const Instruction& instruction : stretch)
    any_within(instruction, [&](const Instruction& step) {
      ++size;
      has_risk |= is_at_risk(step);
      return false;
    });
  if (!has_risk) return {};

  // A later test may have made an earlier one needless, or needlessly strict.
  Plan best = Planner(*this, tiles, {}).run(stretch);
  std::size_t tries_left = search_budget / size;
  const auto weaken_each = [&](const auto& weaken) {
    for (const auto& [value, _] : std::map(best.thresholds)) {
      if (tries_left == 0) return;
      --tries_left;
      std::map<Value, int> tests = best.thresholds;
      weaken(tests, value);
      Plan plan = Planner(*this, tiles, tests).run(stretch);
      if (plan.thresholds == tests && plan.unsafe.size() <= best.unsafe.size()) best = std::move(plan);
    }
  };
  weaken_each([](auto& tests, Value value) { tests.erase(value); });
  for (const int threshold : lenient_thresholds)
    weaken_each([&](auto& tests, Value value) { tests[value] = threshold; });
  return best;
}

bool Speculation::is_counted(const Instruction& loop) const {
  const Region& body = loop.regions[0];
  std::unordered_set<Value> unsteady;
  const auto is_unsteady = [&](Value value) { return unsteady.contains(value); };
  for (std::size_t known = 0, before = 1; known != before; before = std::exchange(known, unsteady.size())) {
    for_each_instruction(body, [&](const Instruction& step) {
      if (step.is_construct() || is_computed(step) || std::ranges::any_of(step.operands, is_unsteady))
        unsteady.insert(step.results.begin(), step.results.end());
    });
    for (const Value parameter : body.parameters)
      if (std::ranges::any_of(joins_.sources(parameter), is_unsteady)) unsteady.insert(parameter);
  }
  return !any_instruction(body, [&](const Instruction& step) {
    return step.op == Op::If && is_unsteady(step.operands[0]) && has_outward_break(step);
  });
}

}  // namespace samebits::passes
