// Links a kernel with the built-in routines. Their fast paths are inlined, and their rare ones stay calls.
#include <algorithm>
#include <stdexcept>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {
namespace {

/// Copies code from the library, and with it the memories and routines that it refers to.
class Import : public Copier {
 public:
  using Copier::Copier;

  Value inline_routine(const std::string& name, const Values& arguments) {
    const auto routine = std::ranges::find(in.routines, name, &Routine::name);
    if (routine == in.routines.end()) throw std::logic_error("the built-in routines lack " + name);
    caller_ = b.location;
    std::erase_if(memories_, [&](const auto& entry) { return in[entry.first].space == Space::Private; });
    return inline_region(routine->body, arguments).front();
  }

 private:
  void rewrite(const Instruction& instruction) override {
    b.location = caller_;
    if (!operation(instruction.op).has('m') && instruction.op != Op::Call) return copy(instruction);
    Instruction linked = instruction;
    if (instruction.op == Op::Call) {
      linked.attributes.routine = import(instruction.attributes.routine);
    } else {
      linked.attributes.memory = import(instruction.attributes.memory);
    }
    copy(linked);
  }

  MemoryId import(MemoryId id) {
    if (!memories_.contains(id)) {
      Memory memory = in[id];
      memory.length = mapped(memory.length);
      memories_[id] = b.kernel().add(std::move(memory));
    }
    return memories_[id];
  }

  RoutineId import(RoutineId id) {
    if (!routines_.contains(id)) {
      Region body = copy_region(in[id].body);
      routines_[id] = RoutineId{static_cast<std::uint32_t>(b.kernel().routines.size())};
      b.kernel().routines.push_back({in[id].name, in[id].results, std::move(body)});
    }
    return routines_[id];
  }

  Location caller_;
  std::map<MemoryId, MemoryId> memories_;
  std::map<RoutineId, RoutineId> routines_;
};

class Inlining : public Rewriter {
 public:
  Inlining(const Kernel& kernel, const Kernel& library, Denormals denormals)
      : Rewriter(kernel), import_(library, b), denormals_(denormals) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (op == Op::Call) return copy_call(instruction);
    if (kind(op) != Kind::Elementary) return copy(instruction);
    Values arguments = mapped(instruction.operands);
    std::string routine = "sb_" + std::string(name(op));
    if (in.type(instruction.result()) == Type::F16) {
      routine += "_f16";
    } else if (op == Op::Rsqrt) {
      arguments.push_back(b(Op::RsqrtEstimate, arguments[0]));
    } else if (arguments.size() == 2) {
      arguments.push_back(b.boolean(denormals_ == Denormals::Flush));
    }
    bind(instruction.result(), import_.inline_routine(routine, arguments));
  }

  /// A routine comes after those that it calls, so the library's may have moved the kernel's own down the list.
  Region rewrite_routine(const Region& body) override {
    Region rewritten = copy_region(body);
    own_routines_.push_back(RoutineId{static_cast<std::uint32_t>(out.routines.size())});
    return rewritten;
  }

  void copy_call(Instruction call) {
    call.attributes.routine = own_routines_[index(call.attributes.routine)];
    copy(call);
  }

  Import import_;
  std::vector<RoutineId> own_routines_;
  Denormals denormals_;
};

}  // namespace

Kernel inline_elementary(const Kernel& kernel, const Kernel& library, Denormals denormals) {
  return Inlining(kernel, library, denormals).run();
}

}  // namespace samebits::passes
