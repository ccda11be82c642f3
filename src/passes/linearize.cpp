// Control flow becomes data flow. Invocations that would have branched apart all go both ways, and a mask says which of
// them are active. Uniform branches stay branches, and a way that no invocation takes is jumped over.
//
// An invocation that reaches the end of a divergent construct parks its results in variables and turns inactive. Pure
// instructions need no mask: inactive invocations compute values that nothing uses.
#include "passes/cost.hpp"
#include "passes/passes.hpp"
#include "passes/uniformity.hpp"

namespace samebits::passes {
namespace {

/// What a test of the mask and a jump are worth.
constexpr std::uint64_t cost_of_skipping = 10;

class Linearization : public Rewriter {
 public:
  Linearization(const Kernel& kernel, Lockstep lockstep)
      : Rewriter(kernel), lockstep_(lockstep), facts_(in, lockstep) {}

 private:
  /// A construct that is being rewritten.
  struct Frame {
    const Instruction* construct = nullptr;
    std::optional<Address> survivors;  ///< If it loses lanes: the mask at its end.
    std::optional<Address> looping;    ///< Of a loop whose mask can change: the mask of the next iteration.
    std::vector<Address> results;      ///< If it is divergent.
    bool may_have_arrivals = false;
    std::size_t loop_depth = 0;
  };

  Region rewrite_routine(const Region& body) override {
    is_native_ = true;
    return copy_region(body);
  }

  void rewrite_body() override {
    is_native_ = false;
    mask_ = b.boolean(true);
    walk(in.body);
  }

  void rewrite(const Instruction& instruction) override {
    if (is_native_) return rewrite_natively(instruction);
    if (instruction.op == Op::Break) return leave(frames_.at(instruction.attributes.label), instruction);
    if (!instruction.is_construct()) return rewrite_masked(instruction);
    if (facts_.is_divergent(instruction) && !runs_in_lockstep(instruction, lockstep_))
      return branch_natively(instruction);

    Frame& frame = frames_[instruction.attributes.label] = {.construct = &instruction, .loop_depth = loop_depth_};
    const Value entry_mask = mask_;
    if (facts_.loses_lanes(instruction)) frame.survivors = variable("survivors", b.boolean(false));
    if (facts_.is_divergent(instruction)) {
      rewrite_divergent(frame);
    } else {
      rewrite_uniform(frame);
    }
    mask_ = frame.survivors ? b.load(Type::Bool, *frame.survivors) : entry_mask;
  }

  /// Rewrites a region up to its terminator. Some invocation stays active throughout, or else no loop lies ahead.
  void walk(const Region& region, bool is_loop_body = false) {
    const std::size_t count = region.instructions.size() - 1;
    for (std::size_t i = 0; i < count; ++i) {
      const Instruction& instruction = region.instructions[i];
      visit(instruction);
      if (instruction.is_construct() && facts_.loses_lanes(instruction) && (i + 1 < count || is_loop_body))
        escape_if_idle();
    }
  }

  /// Rewrites a whole region of a block or an if.
  void run_arm(const Region& region, Frame& frame, Value mask) {
    mask_ = mask;
    walk(region);
    const Instruction& last = region.instructions.back();
    leave(last.op == Op::Yield ? frame : frames_.at(last.attributes.label), last);
  }

  void rewrite_uniform(Frame& frame) {
    const Instruction& construct = *frame.construct;
    const std::vector<Type> types = result_types(construct);
    if (construct.op == Op::Loop) return bind(construct.results, emit_loop(frame, types));
    const auto arm = [&, mask = mask_](const Region& region) {
      return [&, mask](Label label) {
        bind(construct.attributes.label, label);
        run_arm(region, frame, mask);
      };
    };
    const Region& first = construct.regions.front();
    if (construct.op == Op::Block) return bind(construct.results, b.block(types, arm(first)));
    bind(construct.results, b.branch(mapped(construct.operands[0]), types, arm(first), arm(construct.regions[1])));
  }

  void rewrite_divergent(Frame& frame) {
    const Instruction& construct = *frame.construct;
    const Label outer_escape = escape_;
    for (const Value result : construct.results) frame.results.push_back(variable("result", b.zero(in.type(result))));

    if (construct.op == Op::Loop) emit_loop(frame, {});
    if (construct.op == Op::Block) emit_arm(construct.regions[0], frame, mask_, false);
    if (construct.op == Op::If) {
      const Value condition = mapped(construct.operands[0]);
      const std::array masks = {b(Op::And, mask_, condition), b(Op::And, mask_, b(Op::Not, condition))};
      // An arm with a barrier must run last. Otherwise the cheaper goes first, so that a rare arm does the blending.
      const auto rank = [&](int arm) {
        return std::pair(holds(construct.regions[arm], Kind::Workgroup), cost(construct.regions[arm]));
      };
      const int first = rank(1) < rank(0) ? 1 : 0;
      for (const int arm : {first, 1 - first})
        emit_arm(construct.regions[arm], frame, masks[arm], is_worth_skipping(construct.regions[arm]));
    }

    escape_ = outer_escape;
    for (std::size_t i = 0; i < frame.results.size(); ++i)
      bind(construct.results[i], b.load(in.type(construct.results[i]), frame.results[i]));
  }

  [[nodiscard]] bool is_worth_skipping(const Region& region) const {
    if (lockstep_ == Lockstep::Everything) return cost(region) > cost_of_skipping;
    return any_instruction(region, [&](const Instruction& instruction) {
      return (instruction.op == Op::Loop || !spans_workgroup(lockstep_)) && runs_in_lockstep(instruction, lockstep_);
    });
  }

  void emit_arm(const Region& region, Frame& frame, Value mask, bool skip_if_idle) {
    const auto fill = [&](Label label) {
      escape_ = label;
      run_arm(region, frame, mask);
    };
    b.branch(skip_if_idle ? any(mask) : b.boolean(true), {}, fill, [](Label) {});
  }

  Values emit_loop(Frame& frame, std::span<const Type> results) {
    const Instruction& loop = *frame.construct;
    const Region& body = loop.regions[0];
    if (facts_.is_divergent(loop) || facts_.loses_lanes(loop)) frame.looping = variable("looping", mask_);
    return b.loop(mapped(loop.operands), results, [&](Label label, const Values& parameters) {
      bind(loop.attributes.label, label);
      bind(body.parameters, parameters);
      if (facts_.is_divergent(loop)) escape_ = label;
      if (frame.looping) mask_ = b.load(Type::Bool, *frame.looping);
      ++loop_depth_;
      walk(body, true);
      if (frame.looping) b.store(*frame.looping, mask_);
      visit(body.instructions.back());
      --loop_depth_;
    });
  }

  /// All active invocations go to the end of the frame's construct.
  void leave(Frame& frame, const Instruction& exit) {
    if (facts_.is_divergent(*frame.construct)) {
      arrive(frame, exit, mask_);
      return b.break_to(escape_);
    }
    if (frame.survivors) b.store(*frame.survivors, mask_);
    b.break_to(mapped(frame.construct->attributes.label), mapped(exit.operands));
  }

  void arrive(Frame& frame, const Instruction& exit, Value arriving) {
    // The first to arrive have nobody's results to preserve.
    const bool must_blend = std::exchange(frame.may_have_arrivals, true) || loop_depth_ > frame.loop_depth;
    for (std::size_t i = 0; i < frame.results.size(); ++i)
      store_where(must_blend ? arriving : b.boolean(true), frame.results[i], mapped(exit.operands[i]));
    if (frame.survivors) store_where(arriving, *frame.survivors, b.boolean(true));
  }

  void escape_if_idle() {
    b.when(b(Op::Not, any(mask_)), [&] { b.break_to(escape_); });
  }

  void rewrite_masked(const Instruction& instruction) {
    const Op op = instruction.op;
    if ((op == Op::Call || kind(op) == Kind::Subgroup) && !runs_in_lockstep(instruction, lockstep_))
      return branch_natively(instruction);

    Values operands = mapped(instruction.operands);
    if (is_access(op) && needs_mask(instruction)) operands[1] = b(Op::And, mask_, operands[1]);
    if (kind(op) == Kind::Subgroup && !operands.empty()) {
      const Type type = out.type(operands[0]);
      const auto neutral = operation(op).has('c') ? neutral_value(instruction.attributes.combine, type) : std::nullopt;
      operands[0] = b(Op::Select, mask_, operands[0], b.constant(type, neutral.value_or(0)));
    }
    if (op != Op::Call || facts_.is_uniform(instruction.result())) return copy(instruction, operands);
    operands.insert(operands.begin(), mask_);
    bind(instruction.results, b.emit(Op::GuardedCall, operands, result_types(instruction), instruction.attributes));
  }

  /// Any load is safe. Those from a binding are masked to spare the memory, unless that would make them varying.
  [[nodiscard]] bool needs_mask(const Instruction& access) const {
    const Memory& memory = in[access.attributes.memory];
    if (lockstep_ == Lockstep::Collectives && memory.is_writable() && memory.space != Space::Private) return true;
    return access.op != Op::Load || (is_binding(memory.space) && !facts_.is_uniform(access.operands[0]));
  }

  /// Leaves an instruction to the device's own branches, which only the active invocations enter.
  void branch_natively(const Instruction& instruction) {
    const bool loses_lanes = instruction.is_construct() && facts_.loses_lanes(instruction);
    if (loses_lanes) native_.still_active = variable("still_active", mask_);
    native_.results = result_types(instruction);
    const auto fill = [&](Label label) {
      native_.label = label;
      is_native_ = true;
      copy(instruction);
      is_native_ = false;
      b.yield(mapped(instruction.results));
    };
    bind(instruction.results,
         b.branch(mask_, native_.results, fill, [&](Label) { b.yield(b.zeros(native_.results)); }));
    if (loses_lanes) mask_ = b.load(Type::Bool, native_.still_active);
  }

  void rewrite_natively(const Instruction& instruction) {
    const auto frame = instruction.op == Op::Break ? frames_.find(instruction.attributes.label) : frames_.end();
    if (frame == frames_.end()) return copy(instruction);
    arrive(frame->second, instruction, b.boolean(true));
    b.store(native_.still_active, b.boolean(false));
    b.break_to(native_.label, b.zeros(native_.results));
  }

  Value any(Value mask) { return b(spans_workgroup(lockstep_) ? Op::WorkgroupAny : Op::GangAny, mask); }

  Address variable(const char* name, Value initial) {
    const Address address = b.variable(name, out.type(initial));
    b.store(address, initial);
    return address;
  }

  void store_where(Value guard, Address address, Value value) {
    address.guard = guard;
    b.store(address, value);
  }

  const Lockstep lockstep_;
  const Uniformity facts_;
  std::unordered_map<Label, Frame> frames_;
  Value mask_ = {};
  /// Where to go once no invocation is active: the end of the innermost divergent loop or arm, where others may wait.
  Label escape_ = {};
  std::size_t loop_depth_ = 0;

  bool is_native_ = false;
  struct {
    Label label = {};
    std::vector<Type> results;
    Address still_active;
  } native_;
};

}  // namespace

Kernel linearize(const Kernel& kernel, Lockstep lockstep) { return Linearization(kernel, lockstep).run(); }

}  // namespace samebits::passes
