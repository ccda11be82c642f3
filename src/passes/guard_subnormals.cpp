// Subnormals on a device that does not keep them.
//
// A stretch of code runs natively, while one flag gathers the tests of its plan. Up to the first test that fails, every
// value is right. So if none fails, all are; and otherwise the stretch runs again in software. Zeros pass the tests.
//
// No grid of its operands keeps a quotient, a conversion or an elementary function safe, so each has its own guard.
#include <cmath>

#include "passes/floats.hpp"
#include "passes/linker.hpp"
#include "passes/speculation.hpp"

namespace samebits::passes {
namespace {

using enum Op;

class Guarding : public Linker {
 public:
  Guarding(const Kernel& kernel, const Library& library, const Profile& profile)
      : Linker(kernel, library, kernel.denormals),
        profile_(profile),
        facts_(kernel, profile),
        flushes_alike_(profile.flushes_subnormals && kernel.denormals == Denormals::Flush) {}

 private:
  /// The native run of a stretch.
  struct Attempt {
    Plan plan;
    Address has_failed;
  };

  void rewrite(const Instruction& instruction) override {
    if (!is_in_stretch_ && !flushes_alike_) {
      if (done_ != 0) return void(--done_);
      if (const Stretch stretch = facts_.stretch_from(instruction); !stretch.empty()) {
        speculate(stretch);
        return void(done_ = stretch.size() - 1);
      }
    }
    if (attempt_ && instruction.op == Loop) {
      attempt_loop(instruction);
    } else if (attempt_ ? attempt_->plan.unsafe.contains(&instruction) : facts_.is_at_risk(instruction)) {
      rewrite_unsafe(instruction);
    } else {
      Linker::rewrite(instruction);
      guard_alone(instruction);
    }
    if (attempt_) test(instruction.results);
  }

  void speculate(Stretch stretch) {
    is_in_stretch_ = true;
    attempt_ = {facts_.plan(stretch), b.variable("has_failed", Type::Bool)};
    b.store(attempt_->has_failed, b.boolean(false));
    Values inputs = attempt_->plan.tested;
    std::erase_if(inputs, [&](Value value) { return !is_known(value); });
    test(inputs);
    visit(stretch);
    const Attempt attempt = *std::exchange(attempt_, std::nullopt);
    if (!attempt.plan.tested.empty()) repeat_if(b.load(Type::Bool, attempt.has_failed), stretch);
    is_in_stretch_ = false;
  }

  /// Only what depends on an operation at risk is repeated, so that indices stay plain to the analyses.
  void repeat_if(Value condition, Stretch stretch) {
    std::unordered_set<Value> is_doubtful;
    const auto spreads_doubt = [&](const Instruction& step) {
      return facts_.is_at_risk(step) ||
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
    bind(results, b.branch(condition, in.types(results), again, [&](Label) { b.yield(attempted); }));
  }

  /// Wrong values could keep a loop from ending, so it stops once a test has failed.
  void attempt_loop(const Instruction& loop) {
    const Region& body = loop.regions[0];
    const std::vector<Type> types = result_types(loop);
    bind(loop.results, b.loop(mapped(loop.operands), types, [&](Label label, const Values& parameters) {
      bind(loop.attributes.label, label);
      bind(body.parameters, parameters);
      test(body.parameters);
      if (!facts_.is_counted(loop))
        b.when(b.load(Type::Bool, attempt_->has_failed), [&] { b.break_to(label, b.zeros(types)); });
      visit(body.instructions);
    }));
  }

  void test(const Values& values) {
    for (const Value value : values) {
      if (std::ranges::count(attempt_->plan.tested, value) == 0) continue;
      const Value fails = is_tiny(mapped(value), attempt_->plan.threshold);
      b.store(attempt_->has_failed, b(Or, b.load(Type::Bool, attempt_->has_failed), fails));
    }
  }

  /// Whether 0 < |x| < 2^exponent. Doubling the bits drops the sign, and zero wraps around.
  Value is_tiny(Value x, int exponent) {
    const Value bits = bits_of(x);
    const Bits limit = from_double(Type::F32, std::ldexp(1, exponent));
    return b(ULt, b(Sub, b(Add, bits, bits), b.i32(1)), b.constant(Type::I32, 2 * limit - 1));
  }

  /// Whether a result may have underflowed.
  Value is_small(Value x) { return b(FLe, b(FAbs, x), real(0x1p-126)); }
  Value real(double number) { return b.real(Type::F32, number); }

  void rewrite_unsafe(const Instruction& instruction) {
    const Op op = instruction.op;
    Values x = mapped(instruction.operands);
    // A device may negate by an addition, which would flush.
    if (op == FNeg || op == FAbs) return bind(instruction.result(), change_sign(op, x[0]));
    if (!flushes_alike_) return bind(instruction.result(), software(op, x, in.type(instruction.result())));
    // These become selections, which do not flush.
    for (std::size_t i = 0; i < x.size(); ++i)
      if ((op == FMin || op == FMax) && !facts_.grid(instruction.operands[i]).is_normal())
        x[i] = b.convert(Bitcast, Type::F32, flush_bits(bits_of(x[i])));
    copy(instruction, x);
  }

  void guard_alone(const Instruction& instruction) {
    const Op op = instruction.op;
    if (kind(op) != Kind::Elementary && (kind(op) != Kind::Arithmetic || is_on_grid(op))) return;
    const Typing typing = in.typing(instruction);
    const auto involves = [&](Type type) { return typing.operand == type || typing.result == type; };
    if (!involves(Type::F32) || involves(Type::F16)) return;
    if (kind(op) == Kind::Elementary ? !has_float_route(op, Type::F32, profile_) : !is_native(op, typing, profile_))
      return;
    const Values x = mapped(instruction.operands);
    const Value result = mapped(instruction.result());
    if (const auto doubt = doubt_of(op, x, result)) bind(instruction.result(), software_if(*doubt, result, op, x));
  }

  /// Holds wherever subnormals may have changed the result. The elementary routines meet them only in their arguments
  /// and results.
  std::optional<Value> doubt_of(Op op, const Values& x, Value result) {
    const auto underflows = [&] { return b(And, is_small(result), b(FNe, x[0], b.zero(b.type(x[0])))); };
    const auto is_between = [&](double low, double high) {
      return b(And, b(FLt, real(low), x[0]), b(FLt, x[0], real(high)));
    };
    // Such a device makes nothing of a subnormal's estimate, and the routine then takes its rare path.
    if (op == Rsqrt && profile_.flushes_subnormals) return std::nullopt;
    if ((op == FDiv || op == Sqrt) && flushes_alike_) return std::nullopt;
    if (op == FConvert && b.type(x[0]) == Type::F64) return underflows();
    if (op == Exp) return is_between(-104, -87);
    if (op == Exp2) return is_between(-151, -125);
    // The sine of 2^-126 is just below that.
    const Value has_tiny_operand = is_tiny(x[0], -125);
    if (x.size() == 1) return has_tiny_operand;
    return b(Or, b(Or, has_tiny_operand, is_tiny(x[1], -125)), underflows());
  }

  const Profile& profile_;
  const Speculation facts_;
  const bool flushes_alike_;

  bool is_in_stretch_ = false;
  std::optional<Attempt> attempt_;
  std::size_t done_ = 0;  // how many instructions to come were part of the last stretch
};

}  // namespace

Kernel guard_subnormals(const Kernel& kernel, const Library& library, const Profile& profile) {
  return Guarding(kernel, library, profile).run();
}

}  // namespace samebits::passes
