// Subnormals on a device that does not keep them.
//
// A stretch of code runs natively, with the tests of its plan. Up to the first test that fails, every
// value is right. So if none fails, all are; and otherwise the stretch runs again in software. Zeros pass the tests.
//
// No grid of its operands keeps a quotient, a conversion or an elementary function safe, so each has its own test.
#include <cmath>
#include <numbers>

#include "passes/floats.hpp"
#include "passes/linker.hpp"
#include "passes/size_tests.hpp"
#include "passes/tiles.hpp"

namespace samebits::passes {
namespace {

using enum Op;

/// An `if` that every round comes to, and that leaves the loop if its condition holds. There may be none.
const Instruction* first_exit(const Instruction& loop) {
  for (const Instruction& each : loop.regions[0].instructions) {
    if (each.op != If) continue;
    const Instruction& first = each.regions[0].instructions[0];
    if (first.op == Break && first.attributes.label == loop.attributes.label) return &each;
  }
  return nullptr;
}

class Guarding : public Linker {
 public:
  Guarding(const Kernel& kernel, const Library& library, const Profile& profile)
      : Linker(kernel, library, kernel.denormals),
        profile_(profile),
        facts_(kernel, profile),
        flushes_alike_(profile.flushes_subnormals && kernel.denormals == Denormals::Flush),
        tiles_(flushes_alike_ ? Tiles() : find_tiles(kernel, facts_, profile)) {}

 private:
  using Instructions = std::unordered_set<const Instruction*>;

  /// The native run of a stretch.
  struct Attempt {
    const Plan& plan;
    SizeTests tests;
    Instructions doubted = {};               ///< Those that have added a test of their own.
    std::unordered_set<Value> covered = {};  ///< The results of those whose own test implies that of the plan.
    const Instruction* exit = nullptr;       ///< The `if` that also leaves the loop once a test has failed.
  };

  struct Outcome {
    Value has_failed;
    Instructions doubted = {};
  };

  void rewrite_body() override {
    if (!tiles_.empty()) watch_.emplace(b, tiles_);
    Linker::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    if (!is_in_stretch_ && !flushes_alike_) {
      if (rest_.empty()) {
        rest_ = facts_.stretch_from(instruction);
        if (!rest_.empty()) speculate(rest_);
      }
      if (!rest_.empty()) {
        rest_ = rest_.subspan(1);
        return;
      }
    }
    if (watch_) watch_->precede(instruction, mapped(instruction.operands));
    if (attempt_ && instruction.op == Loop) {
      attempt_loop(instruction);
    } else if (attempt_ && &instruction == attempt_->exit) {
      copy(instruction, {b(Or, mapped(instruction.operands[0]), attempt_->tests.have_failed())});
    } else if (attempt_ ? attempt_->plan.unsafe.contains(&instruction) : facts_.is_at_risk(instruction)) {
      rewrite_unsafe(instruction);
    } else if (is_off_grid(instruction)) {
      rewrite_off_grid(instruction);
    } else {
      Linker::rewrite(instruction);
    }
    if (attempt_) test(instruction.results);
  }

  void speculate(Stretch stretch) {
    is_in_stretch_ = true;
    const Plan plan = facts_.plan(stretch);
    if (watch_ && stretch[0].op == Loop && reads_tiles(stretch[0], tiles_)) {
      repeat(stretch, attempt_over_tiles(stretch[0], plan, watch_->is_wary()));
    } else {
      const Outcome outcome = attempt(stretch, plan, tested_inputs(plan));
      if (!plan.thresholds.empty() || !outcome.doubted.empty()) repeat(stretch, outcome);
    }
    is_in_stretch_ = false;
  }

  /// It must be asked before any attempt has bound the values of the stretch.
  [[nodiscard]] Values tested_inputs(const Plan& plan) const {
    Values inputs;
    for (const auto& [value, _] : plan.thresholds)
      if (is_known(value)) inputs.push_back(value);
    return inputs;
  }

  Outcome attempt(Stretch stretch, const Plan& plan, const Values& inputs) {
    Attempt current = {plan, SizeTests(b, plan.thresholds)};
    attempt_ = &current;
    test(inputs);
    visit(stretch);
    attempt_ = nullptr;
    return {current.tests.have_failed(), std::move(current.doubted)};
  }

  /// There are two attempts, so that one tiny value in a tile costs tests from then on, and not software.
  Outcome attempt_over_tiles(const Instruction& loop, const Plan& wary, Value is_wary) {
    const Stretch stretch(&loop, 1);
    const Plan trusting = facts_.plan(stretch, tiles_);
    const auto arm = [&](const Plan& plan) {
      return [&, inputs = tested_inputs(plan)](Label) {
        const Value has_failed = attempt(stretch, plan, inputs).has_failed;
        Values results = mapped(loop.results);
        results.push_back(has_failed);
        b.yield(results);
      };
    };
    std::vector<Type> types = result_types(loop);
    types.push_back(Type::Bool);
    const Values results = b.branch(is_wary, types, arm(wary), arm(trusting));
    bind(loop.results, results);
    return {results.back()};
  }

  /// Only what depends on an operation at risk is repeated, so that indices stay plain to the analyses.
  void repeat(Stretch stretch, const Outcome& outcome) {
    std::unordered_set<Value> is_doubtful;
    const auto spreads_doubt = [&](const Instruction& step) {
      return facts_.is_at_risk(step) || outcome.doubted.contains(&step) ||
             std::ranges::any_of(step.operands, [&](Value operand) { return is_doubtful.contains(operand); });
    };
    std::vector<const Instruction*> repeated;
    Values results;
    for (const Instruction& instruction : stretch) {
      if (instruction.op != Loop && !any_within(instruction, spreads_doubt)) continue;
      repeated.push_back(&instruction);
      is_doubtful.insert(instruction.results.begin(), instruction.results.end());
      results.insert(results.end(), instruction.results.begin(), instruction.results.end());
    }
    const Values attempted = mapped(results);
    const auto again = [&](Label) {
      for (const Instruction* instruction : repeated) visit(*instruction);
      b.yield(mapped(results));
    };
    bind(results, b.branch(outcome.has_failed, in.types(results), again, [&](Label) { b.yield(attempted); }));
  }

  /// Wrong values could keep a loop from ending, so it stops once a test has failed.
  void attempt_loop(const Instruction& loop) {
    const Region& body = loop.regions[0];
    const std::vector<Type> types = result_types(loop);
    bind(loop.results, b.loop(mapped(loop.operands), types, [&](Label label, const Values& parameters) {
      bind(loop.attributes.label, label);
      bind(body.parameters, parameters);
      test(body.parameters);
      if (!facts_.is_counted(loop)) {
        attempt_->exit = first_exit(loop);
        if (attempt_->exit == nullptr)
          b.when(attempt_->tests.have_failed(), [&] { b.break_to(label, b.zeros(types)); });
      }
      visit(body.instructions);
    }));
  }

  void test(const Values& values) {
    const std::map<Value, int>& thresholds = attempt_->plan.thresholds;
    for (const Value value : values)
      if (thresholds.contains(value) && !attempt_->covered.contains(value))
        attempt_->tests.fail_if_tiny(mapped(value), thresholds.at(value));
  }

  /// Whether a result may have underflowed.
  Value is_small(Value x) { return b(FLe, b(FAbs, x), real(0x1p-126)); }
  Value flushed(Value x) { return b.convert(Bitcast, Type::F32, flush_bits(bits_of(x))); }
  Value real(double number) { return b.real(Type::F32, number); }

  void rewrite_unsafe(const Instruction& instruction) {
    const Op op = instruction.op;
    Values x = mapped(instruction.operands);
    // A device may negate by an addition, which would flush.
    if (op == FNeg || op == FAbs) return bind(instruction.result(), change_sign(op, x[0]));
    if (!flushes_alike_) return bind(instruction.result(), software(op, x, in.type(instruction.result())));
    // The first two become selections, which do not flush, and no profile promises that the others do.
    const bool sees_subnormals = op == FMin || op == FMax || op == Floor || op == Ceil;
    for (std::size_t i = 0; i < x.size(); ++i)
      if (sees_subnormals && !facts_.grid(instruction.operands[i]).is_normal()) x[i] = flushed(x[i]);
    copy(instruction, x);
  }

  [[nodiscard]] bool is_off_grid(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (kind(op) != Kind::Elementary && (kind(op) != Kind::Arithmetic || is_on_grid(op))) return false;
    const auto [from, to] = in.typing(instruction);
    return (from == Type::F32 || to == Type::F32) && from != Type::F16 && to != Type::F16;
  }

  void rewrite_off_grid(const Instruction& instruction) {
    const Op op = instruction.op;
    const Typing typing = in.typing(instruction);
    const Values x = mapped(instruction.operands);
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    if (is_in_stretch_ && !attempt_) return give(software(op, x, typing.result));
    // Later passes make the others right for all operands.
    if (kind(op) == Kind::Elementary ? !has_float_route(op, Type::F32, profile_) : !is_native(op, typing, profile_))
      return copy(instruction);

    const auto [result, is_doubtful] = guess(instruction, x, typing.result);
    if (!is_doubtful) return give(result);
    if (!attempt_) return give(software_if(*is_doubtful, result, op, x));
    attempt_->doubted.insert(&instruction);
    attempt_->tests.fail_if(*is_doubtful);
    give(result);
  }

  /// The argument shows whether exp or exp2 is neither zero nor above the threshold of its result. The margins of 1/2
  /// dwarf the rounding errors here.
  Value is_tiny_power(const Instruction& power, Value x) {
    int threshold = -126;
    if (attempt_ && attempt_->plan.thresholds.contains(power.result())) {
      threshold = attempt_->plan.thresholds.at(power.result());
      attempt_->covered.insert(power.result());
    }
    const double scale = power.op == Exp ? std::numbers::ln2 : 1;
    const double first = -150.5 * scale;
    const double last = (threshold + 0.5) * scale;
    return b(FLt, b(FAbs, b(FSub, x, real((first + last) / 2))), real((last - first) / 2));
  }

  /// A native result, and what holds wherever subnormals may have spoiled it. The elementary routines meet them only in
  /// their arguments and results.
  std::pair<Value, std::optional<Value>> guess(const Instruction& instruction, const Values& x, Type type) {
    const Op op = instruction.op;
    const bool flushes = in.denormals == Denormals::Flush;
    if (flushes && (op == Log || op == Log2)) return {b(op, flushed(x[0])), std::nullopt};
    const Value result = b.emit(op, x, {&type, 1}).front();
    const auto underflows = [&] { return b.apply(And, {is_small(result), b(FNe, x[0], b.zero(b.type(x[0])))}); };
    // Below 2^-125, since the sine of 2^-126 is on the very edge.
    const auto has_tiny = [&](std::size_t operand) {
      return facts_.grid(instruction.operands[operand]).least >= -125 ? b.boolean(false) : is_tiny(b, x[operand], -125);
    };
    switch (op) {
      case Cos:
      case Cosh:
      case Acos:
      case Acosh: return {result, std::nullopt};
      case Sin:
      case Tan:
      case Asin:
      case Atan:
      case Sinh:
      case Tanh:
      case Asinh:
      case Atanh: return {b.apply(Select, {has_tiny(0), flushes ? flushed(x[0]) : x[0], result}), std::nullopt};
      case Exp:
      case Exp2:
        if (flushes) return {flushed(result), std::nullopt};
        return {result, is_tiny_power(instruction, x[0])};
      case FConvert: return {result, type == Type::F32 ? underflows() : has_tiny(0)};
      case Rsqrt:  // Where a subnormal counts as zero, the routine takes its rare path.
        if (profile_.flushes_subnormals) return {result, std::nullopt};
        break;
      case FDiv:
      case Sqrt:
        if (flushes_alike_) return {result, std::nullopt};
        break;
      default: break;
    }
    if (x.size() == 1) return {result, has_tiny(0)};
    return {result, b.apply(Or, {b.apply(Or, {has_tiny(0), has_tiny(1)}), underflows()})};
  }

  const Profile& profile_;
  const Speculation facts_;
  const bool flushes_alike_;
  const Tiles tiles_;

  std::optional<TileWatch> watch_;
  bool is_in_stretch_ = false;
  Attempt* attempt_ = nullptr;
  Stretch rest_;  // of the last stretch, which has been rewritten as a whole
};

}  // namespace

Kernel guard_subnormals(const Kernel& kernel, const Library& library, const Profile& profile) {
  return Guarding(kernel, library, profile).run();
}

}  // namespace samebits::passes
