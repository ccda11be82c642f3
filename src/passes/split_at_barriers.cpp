// Loop fission. One thread runs a workgroup by taking each gang in turn up to a barrier, and then each gang on from it.
//
// The constructs that hold barriers are uniform by now, so they become the outer skeleton of the program and run once.
// Each stretch of code inside them becomes a loop over the gangs. A value that outlives its stretch is one of three
// kinds: shared by the workgroup and computed in the skeleton, cheap and computed again, or kept in a slot for each
// gang.
#include <algorithm>
#include <set>

#include "passes/passes.hpp"
#include "passes/uniformity.hpp"

namespace samebits::passes {
namespace {

/// The most instructions that a value may need and still be computed again. Addresses are, and so stay recognisable.
constexpr std::uint32_t recomputation_budget = 32;

using Stretch = std::span<const Instruction>;

bool is_skeleton(const Instruction& instruction) {
  return instruction.is_terminator() || holds(instruction, Kind::Workgroup) ||
         (instruction.is_construct() && has_outward_break(instruction));
}

/// Calls `visit` on each value that an instruction or its regions read.
void for_each_use(const Instruction& instruction, const auto& visit) {
  std::ranges::for_each(instruction.operands, visit);
  for (const Region& region : instruction.regions)
    for_each_instruction(region, [&](const Instruction& inner) { std::ranges::for_each(inner.operands, visit); });
}

class Splitting : public Rewriter {
 public:
  Splitting(const Kernel& kernel, std::uint32_t gangs)
      : Rewriter(kernel),
        gangs_(gangs),
        joins_(kernel),
        in_workgroup_(kernel, Lockstep::Barriers),
        in_gang_(kernel, Lockstep::Everything),
        homes_(kernel.value_count()) {}

 private:
  /// Where a value of the skeleton's regions is found. One that is defined inside a stretch's construct has no home.
  struct Home {
    enum : std::uint8_t { None, Shared, Recomputed, Slot } kind = None;
    const Instruction* definition = nullptr;
    std::uint32_t cost = 0;
    std::optional<MemoryId> slot = {};
    std::size_t loaded_in = 0;  ///< The last gang loop that had it in a register.
  };

  Home& home(Value value) { return homes_[index(value)]; }
  bool is_shared(Value value) { return in.is_constant(value) || home(value).kind == Home::Shared; }

  void rewrite_body() override {
    std::size_t position = 0;
    for_each_instruction(in.body, [&](const Instruction& instruction) {
      positions_[&instruction] = ++position;
      for (const Value operand : instruction.operands) last_uses_[operand] = position;
      if (is_access(instruction.op) && in[instruction.attributes.memory].space == Space::Private)
        per_gang_.insert(instruction.attributes.memory);
    });
    for (const MemoryId array : per_gang_)
      out.memories[index(array)].length = b.i32(in.number(in[array].length) * gangs_);
    split(in.body);
  }

  void split(const Region& region) {
    for (auto start = region.instructions.begin(); start != region.instructions.end();) {
      const auto end = std::find_if(start, region.instructions.end(), is_skeleton);
      emit_stretch({start, end}, *end);
      b.location = end->location;
      emit_skeleton(*end);
      start = end + 1;
    }
  }

  /// Emits a stretch, and in the same loop the gangs' part of the skeleton instruction `next` that follows it.
  void emit_stretch(Stretch stretch, const Instruction& next) {
    std::vector<const Instruction*> per_gang;
    for (const Instruction& instruction : stretch) {
      find_homes(instruction);
      if (instruction.results.empty() || !is_shared(instruction.result())) {
        per_gang.push_back(&instruction);
      } else {
        visit(instruction);
      }
    }

    if (next.op == Op::WorkgroupAny) {
      vote_ = b.element(b.array("vote", Space::Workgroup, Type::Bool, b.i32(1)), Type::Bool, b.i32(0));
      b.store(vote_, b.boolean(false));
    }
    for_each_gang([&] {
      for (const Instruction* instruction : per_gang) emit_for_gang(*instruction, next);
      if (next.op == Op::WorkgroupAny) cast_vote(next.operands[0]);
      pass_through_slots(next);
    });
  }

  void for_each_gang(const std::function<void()>& body) {
    ++gang_loops_;
    b.loop({b.i32(0)}, {}, [&](Label loop, const Values& gang) {
      gang_ = gang[0];
      body();
      const Value next = b(Op::Add, gang_, b.i32(1));
      b.when(b(Op::Eq, next, b.i32(gangs_)), [&] { b.break_to(loop); });
      b.yield({next});
    });
  }

  void find_homes(const Instruction& instruction) {
    const Op op = instruction.op;
    bool can_share = !instruction.is_construct();
    std::uint32_t cost = (kind(op) == Kind::Exact || kind(op) == Kind::Query) ? 1 : recomputation_budget + 1;
    for (const Value operand : instruction.operands) {
      if (is_shared(operand)) continue;
      can_share = false;
      cost += home(operand).kind == Home::Recomputed ? home(operand).cost : recomputation_budget;
    }
    for (const Value result : instruction.results) {
      Home& found = home(result);
      found.kind = cost <= recomputation_budget ? Home::Recomputed : Home::Slot;
      if (can_share && in_workgroup_.is_uniform(result)) found.kind = Home::Shared;
      found.definition = &instruction;
      found.cost = cost;
    }
  }

  void emit_for_gang(const Instruction& instruction, const Instruction& end_of_stretch) {
    for_each_use(instruction, [&](Value value) { fetch(value); });
    visit(instruction);
    for (const Value result : instruction.results) {
      home(result).loaded_in = gang_loops_;
      if (home(result).kind == Home::Slot && last_uses_[result] >= positions_[&end_of_stretch]) {
        if (const auto parameter = successor_of_.find(result);
            parameter != successor_of_.end() && last_uses_[parameter->second] <= last_position(instruction))
          home(result).slot = slot(parameter->second, gang_).memory;
        b.store(slot(result, gang_), mapped(result));
      }
    }
  }

  std::size_t last_position(const Instruction& instruction) {
    return instruction.is_construct() ? positions_[&instruction.regions.back().instructions.back()]
                                      : positions_[&instruction];
  }

  /// Has a value in a register of the current gang loop.
  Value fetch(Value value) {
    Home& found = home(value);
    if (found.kind == Home::None && !is_known(value)) return {};  // defined further inside
    if (found.kind >= Home::Recomputed && std::exchange(found.loaded_in, gang_loops_) != gang_loops_) {
      if (found.kind == Home::Recomputed) {
        for (const Value operand : found.definition->operands) fetch(operand);
        rewrite(*found.definition);
      } else {
        const Value loaded = b.load(in.type(value), slot(value, gang_));
        bind(value, in_gang_.is_uniform(value) ? b(Op::GangFirst, loaded) : loaded);
      }
    }
    return mapped(value);
  }

  /// Has a value in the skeleton. All gangs agree on it, so the first one's will do.
  Value fetch_shared(Value value) {
    if (is_shared(value)) return mapped(value);
    ++gang_loops_;
    gang_ = b.i32(0);
    return b(Op::GangFirst, fetch(value));
  }

  Address slot(Value value, Value gang) {
    auto& memory = home(value).slot;
    if (!memory) memory = b.array("across_barrier", Space::Private, in.type(value), b.i32(gangs_));
    return b.element(*memory, in.type(value), gang);
  }

  void cast_vote(Value condition) {
    Address ballot = vote_;
    ballot.guard = b(Op::GangAny, fetch(condition));
    b.store(ballot, b.boolean(true));
  }

  /// Moves the varying operands of a loop, yield or break to the slots of their targets, all at once.
  void pass_through_slots(const Instruction& instruction) {
    const auto targets = joins_.targets(instruction);
    std::vector<std::pair<Value, Value>> moves;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Value source = instruction.operands[i];
      const bool is_in_place = home(source).slot && home(source).slot == home(targets[i]).slot;
      if (!in_workgroup_.is_uniform(targets[i]) && !is_in_place) moves.emplace_back(targets[i], fetch(source));
    }
    for (const auto& [target, value] : moves) b.store(slot(target, gang_), value);
  }

  Values uniform_of(const Values& values) {
    Values uniform;
    std::ranges::copy_if(values, std::back_inserter(uniform),
                         [&](Value value) { return in_workgroup_.is_uniform(value); });
    return uniform;
  }

  /// Gives the results or parameters of a skeleton construct their homes, and returns the shared ones' new values.
  Values receive(const Values& values) {
    for (const Value value : values) home(value).kind = in_workgroup_.is_uniform(value) ? Home::Shared : Home::Slot;
    const Values shared = uniform_of(values);
    Values received = b.new_values(in.types(shared));
    bind(shared, received);
    return received;
  }

  void emit_skeleton(const Instruction& instruction) {
    if (instruction.op == Op::Barrier) return;
    if (instruction.op == Op::WorkgroupAny) {
      home(instruction.result()).kind = Home::Shared;
      return bind(instruction.result(), b.load(Type::Bool, vote_));
    }

    Instruction emitted{.op = instruction.op, .location = b.location};
    const auto targets = joins_.targets(instruction);
    for (std::size_t i = 0; i < instruction.operands.size(); ++i)
      if (targets.empty() || in_workgroup_.is_uniform(targets[i]))
        emitted.operands.push_back(fetch_shared(instruction.operands[i]));
    if (instruction.is_construct()) bind(instruction.attributes.label, out.new_label());
    if (instruction.op != Op::Yield) emitted.attributes.label = mapped(instruction.attributes.label);
    for (const Region& region : instruction.regions) {
      const Instruction& last = region.instructions.back();
      if (last.op == Op::Yield)
        for (std::size_t i = 0; i < region.parameters.size(); ++i)
          if (!in_workgroup_.is_uniform(region.parameters[i])) successor_of_[last.operands[i]] = region.parameters[i];
      emitted.regions.push_back(b.region(receive(region.parameters), [&] { split(region); }));
    }
    emitted.results = receive(instruction.results);
    b.append(std::move(emitted));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Gang) return bind(instruction.result(), gang_);
    const MemoryId array = instruction.attributes.memory;
    if (!is_access(instruction.op) || !per_gang_.contains(array)) return copy(instruction);

    Instruction access = instruction;
    Values operands = mapped(access.operands);
    const std::uint32_t element = byte_size(in[array].element);
    const Value within = b(Op::Mul, operands[0], b.i32(std::exchange(access.attributes.stride, element) / element));
    operands[0] = b(Op::Add, b(Op::Mul, gang_, mapped(in[array].length)), within);
    copy(access, operands);
  }

  const std::uint32_t gangs_;
  const Joins joins_;
  const Uniformity in_workgroup_;
  const Uniformity in_gang_;
  std::vector<Home> homes_;
  std::unordered_map<const Instruction*, std::size_t> positions_;
  std::unordered_map<Value, std::size_t> last_uses_;
  /// The loop parameter that a value becomes. If the parameter is dead by then, the value is put straight in its slot.
  std::unordered_map<Value, Value> successor_of_;
  std::set<MemoryId> per_gang_;  // private arrays, of which each gang gets a copy
  std::size_t gang_loops_ = 0;
  Value gang_ = {};
  Address vote_;
};

}  // namespace

Kernel split_at_barriers(const Kernel& kernel, std::uint32_t gangs) { return Splitting(kernel, gangs).run(); }

}  // namespace samebits::passes
