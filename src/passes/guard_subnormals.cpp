// Subnormals on a device that does not keep them.
//
// A stretch of code runs natively, while one flag gathers the tests of its plan. Up to the first test that fails, every
// value is right. So if none fails, all are; and otherwise the stretch runs again in software. Zeros pass the tests.
//
// No grid of its operands keeps a quotient, a conversion or an elementary function safe, so each has its own test.
#include <cmath>

#include "passes/floats.hpp"
#include "passes/linker.hpp"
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
  /// The native run of a stretch.
  struct Attempt {
    Plan plan;
    Address has_failed;
    std::unordered_set<const Instruction*> doubted = {};  ///< Those that have added a test of their own.
    const Instruction* exit = nullptr;  ///< The `if` that also leaves the loop once a test has failed.
  };

  void rewrite_body() override {
    if (!tiles_.empty()) watch_.emplace(b);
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
    if (watch_) watch(instruction, *watch_);
    if (attempt_ && instruction.op == Loop) {
      attempt_loop(instruction);
    } else if (attempt_ && &instruction == attempt_->exit) {
      copy(instruction, {b(Or, mapped(instruction.operands[0]), has_failed())});
    } else if (attempt_ ? attempt_->plan.unsafe.contains(&instruction) : facts_.is_at_risk(instruction)) {
      rewrite_unsafe(instruction);
    } else if (is_off_grid(instruction)) {
      rewrite_off_grid(instruction);
    } else {
      Linker::rewrite(instruction);
    }
    if (attempt_) test(instruction.results);
  }

  /// A float atomic has made its array one of integers, so only stores write to a tile.
  void watch(const Instruction& instruction, TileWatch& tiles) {
    const Op op = instruction.op;
    if (op == Store && tiles_.contains(instruction.attributes.memory)) {
      const Value is_stored = mapped(instruction.operands[1]);
      tiles.note(b(And, is_stored, is_tiny(mapped(instruction.operands[2]), strict_threshold)));
    }
    if (op == Fence || op == SubgroupBarrier || kind(op) == Kind::Workgroup) tiles.share();
  }

  void speculate(Stretch stretch) {
    is_in_stretch_ = true;
    Attempt attempt = {facts_.plan(stretch), b.variable("has_failed", Type::Bool)};
    b.store(attempt.has_failed, b.boolean(false));
    if (watch_ && stretch[0].op == Loop && reads_tiles(stretch[0], tiles_)) {
      attempt_either(attempt, stretch[0], watch_->is_wary());
      repeat(attempt, stretch);
    } else {
      make(attempt, stretch, tested_inputs(attempt));
      if (!attempt.plan.thresholds.empty() || !attempt.doubted.empty()) repeat(attempt, stretch);
    }
    is_in_stretch_ = false;
  }

  [[nodiscard]] Values tested_inputs(const Attempt& attempt) const {
    Values inputs;
    for (const auto& [value, _] : attempt.plan.thresholds)
      if (is_known(value)) inputs.push_back(value);
    return inputs;
  }

  void make(Attempt& attempt, Stretch stretch, const Values& inputs) {
    attempt_ = &attempt;
    test(inputs);
    visit(stretch);
    attempt_ = nullptr;
  }

  /// A loop over tiles has two attempts, so that one tiny value costs tests from then on, and not software.
  void attempt_either(Attempt& wary, const Instruction& loop, Value is_wary) {
    const Stretch stretch(&loop, 1);
    Attempt trusting = {facts_.plan(stretch, tiles_), wary.has_failed};
    const auto arm = [&](Attempt& attempt) {
      return [&, inputs = tested_inputs(attempt)](Label) {
        make(attempt, stretch, inputs);
        b.yield(mapped(loop.results));
      };
    };
    bind(loop.results, b.branch(is_wary, result_types(loop), arm(wary), arm(trusting)));
  }

  /// Only what depends on an operation at risk is repeated, so that indices stay plain to the analyses.
  void repeat(const Attempt& attempt, Stretch stretch) {
    std::unordered_set<Value> is_doubtful;
    const auto spreads_doubt = [&](const Instruction& step) {
      return facts_.is_at_risk(step) || attempt.doubted.contains(&step) ||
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
    const Value has_failed = b.load(Type::Bool, attempt.has_failed);
    bind(results, b.branch(has_failed, in.types(results), again, [&](Label) { b.yield(attempted); }));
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
        if (attempt_->exit == nullptr) b.when(has_failed(), [&] { b.break_to(label, b.zeros(types)); });
      }
      visit(body.instructions);
    }));
  }

  void test(const Values& values) {
    const std::map<Value, int>& thresholds = attempt_->plan.thresholds;
    for (const Value value : values)
      if (thresholds.contains(value)) fail_if(is_tiny(mapped(value), thresholds.at(value)));
  }

  Value has_failed() { return b.load(Type::Bool, attempt_->has_failed); }
  void fail_if(Value condition) { b.store(attempt_->has_failed, b(Or, has_failed(), condition)); }

  /// Whether 0 < |x| < 2^exponent. Doubling the bits drops the sign, and zero wraps around.
  Value is_tiny(Value x, int exponent) {
    const Value bits = bits_of(x);
    const Bits limit = from_double(Type::F32, std::ldexp(1, exponent));
    return b(ULt, b(Sub, b(Add, bits, bits), b.i32(1)), b.constant(Type::I32, 2 * limit - 1));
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
    fail_if(*is_doubtful);
    give(result);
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
      return facts_.grid(instruction.operands[operand]).least >= -125 ? b.boolean(false) : is_tiny(x[operand], -125);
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
        return {result, b.apply(And, {is_small(result), b(FLt, real(op == Exp ? -104 : -151), x[0])})};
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
