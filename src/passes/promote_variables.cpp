// SSA construction. In structured code it needs no dominance frontiers: a construct gains a result, and a loop a
// parameter, for each variable that it writes.
#include <algorithm>
#include <set>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

using Position = std::size_t;  // of an instruction, in program order

/// One element of a promoted array.
struct Variable {
  Type type;
  /// Of a store that comes before every other access and dominates it, or zero. No construct around that store has to
  /// carry the variable, which is what keeps the locals of inlined functions cheap.
  Position birth = 0;
  Position end_of_life = 0;  ///< Of the region that holds that store.
  Position last_load = 0;
  bool is_accessed = false;
  std::optional<Value> value = {};  ///< Nothing while it is still zero.
};

using Variables = std::vector<Variable*>;

class Promotion : public Rewriter {
 public:
  explicit Promotion(const Kernel& kernel) : Rewriter(kernel), arrays_(kernel.memories.size()) {
    find_variables();
    for (const Routine& routine : in.routines) survey(routine.body);
    survey(in.body);
  }

 private:
  struct Array {
    bool is_promoted = false;
    std::map<std::uint64_t, Variable> elements;  // by byte offset
  };

  struct Construct {
    Position start = 0;
    Position end = 0;
    Variables written;
    Variables results;
  };

  void find_variables() {
    for (std::size_t i = 0; i < arrays_.size(); ++i)
      arrays_[i].is_promoted = in.memories[i].space == Space::Private && in.is_constant(in.memories[i].length);
    for_each_instruction(in, [&](const Instruction& access) {
      if (!is_access(access.op)) return;
      Array& array = arrays_[index(access.attributes.memory)];
      array.is_promoted &= in.is_constant(access.operands[0]);
      if (array.is_promoted && offset(access) < in.bytes(in[access.attributes.memory]))
        array.elements.try_emplace(offset(access), Variable{in.accessed_type(access)});
    });
  }

  [[nodiscard]] std::uint64_t offset(const Instruction& access) const {
    return std::uint64_t{in.number(access.operands[0])} * access.attributes.stride + access.attributes.offset;
  }

  [[nodiscard]] bool is_promoted(const Instruction& instruction) const {
    return operation(instruction.op).has('m') && arrays_[index(instruction.attributes.memory)].is_promoted;
  }

  /// All of an array for a clear, and nothing for an access outside it.
  Variables touched_by(const Instruction& instruction) {
    Variables touched;
    auto& elements = arrays_[index(instruction.attributes.memory)].elements;
    if (instruction.op == Op::Clear) {
      for (auto& [_, variable] : elements) touched.push_back(&variable);
    } else if (const auto found = elements.find(offset(instruction)); found != elements.end()) {
      touched.push_back(&found->second);
    }
    return touched;
  }

  /// Finds the life of each variable, and returns those that the region writes.
  Variables survey(const Region& region) {
    Variables written;
    Variables born;
    for (const Instruction& instruction : region.instructions) {
      const Position here = ++position_;
      if (instruction.is_construct()) {
        const Variables& inner = survey_construct(instruction);
        written.insert(written.end(), inner.begin(), inner.end());
      }
      if (!is_promoted(instruction)) continue;
      const bool overwrites = instruction.op == Op::Clear ||
                              (instruction.op == Op::Store && in.constant_bits(instruction.operands[1]) == 1);
      for (Variable* variable : touched_by(instruction)) {
        if (!std::exchange(variable->is_accessed, true) && overwrites) {
          variable->birth = here;
          born.push_back(variable);
        }
        if (variable->end_of_life != 0) variable->birth = 0;
        if (instruction.op == Op::Load) variable->last_load = here;
        if (instruction.op != Op::Load) written.push_back(variable);
      }
    }
    for (Variable* variable : born) variable->end_of_life = position_;
    return written;
  }

  const Variables& survey_construct(const Instruction& instruction) {
    Construct& construct = constructs_[instruction.attributes.label];
    construct.start = position_;
    std::set<Variable*> seen;
    for (const Region& region : instruction.regions)
      for (Variable* variable : survey(region))
        if (seen.insert(variable).second) construct.written.push_back(variable);
    construct.end = position_;
    return construct.written;
  }

  /// Whether a load may see the variable as it is at `position`, here or in the next iteration of an enclosing loop.
  [[nodiscard]] bool is_read_after(const Variable& variable, Position position) const {
    const auto outermost = std::ranges::upper_bound(enclosing_loops_, variable.birth);
    return variable.last_load > (outermost == enclosing_loops_.end() ? position : *outermost);
  }

  Value current(const Variable& variable) { return variable.value ? *variable.value : b.zero(variable.type); }

  Values with_current(Values values, const Variables& variables) {
    for (const Variable* variable : variables) values.push_back(current(*variable));
    return values;
  }

  /// Binds `old` to the first of `values`, and sets `variables` to the rest.
  void receive(const Values& values, const Values& old, const Variables& variables) {
    bind(old, values);
    for (std::size_t i = 0; i < variables.size(); ++i) variables[i]->value = values[old.size() + i];
  }

  void rewrite(const Instruction& instruction) override {
    if (is_promoted(instruction)) return rewrite_access(instruction);
    if (instruction.is_construct()) return rewrite_construct(instruction);
    if (instruction.op == Op::Yield) return b.yield(with_current(mapped(instruction.operands), *yielded_));
    if (instruction.op != Op::Break) return copy(instruction);
    copy(instruction, with_current(mapped(instruction.operands), constructs_[instruction.attributes.label].results));
  }

  void rewrite_access(const Instruction& access) {
    const auto guarded = [&](Value value, Value otherwise) {
      const Value guard = mapped(access.operands[1]);
      return guard == b.boolean(true) ? value : b(Op::Select, guard, value, otherwise);
    };
    if (access.op == Op::Load) bind(access.result(), b.zero(in.type(access.result())));
    for (Variable* variable : touched_by(access)) {
      if (access.op == Op::Load) bind(access.result(), guarded(current(*variable), b.zero(variable->type)));
      if (access.op == Op::Store) variable->value = guarded(mapped(access.operands[2]), current(*variable));
      if (access.op == Op::Clear) variable->value.reset();
    }
  }

  void rewrite_construct(const Instruction& instruction) {
    Construct& construct = constructs_[instruction.attributes.label];
    const bool is_loop = instruction.op == Op::Loop;
    std::erase_if(construct.written, [&](const Variable* variable) { return variable->birth > construct.start; });
    Variables carried;
    for (Variable* variable : construct.written) {
      if (is_read_after(*variable, construct.end)) construct.results.push_back(variable);
      if (is_loop && is_read_after(*variable, construct.start)) carried.push_back(variable);
    }

    const Values before = with_current({}, construct.written);
    Instruction rewritten{instruction.op, with_current(mapped(instruction.operands), carried)};
    rewritten.location = b.location;
    rewritten.attributes.label = out.new_label();
    bind(instruction.attributes.label, rewritten.attributes.label);

    const Variables* const outer = std::exchange(yielded_, is_loop ? &carried : &construct.results);
    if (is_loop) enclosing_loops_.push_back(construct.start);
    for (const Region& region : instruction.regions) {
      const Values parameters = is_loop ? b.new_values(out.types(rewritten.operands)) : Values();
      receive(parameters, region.parameters, carried);
      rewritten.regions.push_back(b.region(parameters, [&] { visit(region.instructions); }));
      receive(before, {}, construct.written);
    }
    if (is_loop) enclosing_loops_.pop_back();
    yielded_ = outer;

    std::vector<Type> types = result_types(instruction);
    for (const Variable* variable : construct.results) types.push_back(variable->type);
    rewritten.results = b.new_values(types);
    receive(rewritten.results, instruction.results, construct.results);
    b.append(std::move(rewritten));
  }

  std::vector<Array> arrays_;
  std::unordered_map<Label, Construct> constructs_;
  Position position_ = 0;
  std::vector<Position> enclosing_loops_;
  const Variables none_;
  const Variables* yielded_ = &none_;
};

}  // namespace

Kernel promote_variables(const Kernel& kernel) { return Promotion(kernel).run(); }

}  // namespace samebits::passes
