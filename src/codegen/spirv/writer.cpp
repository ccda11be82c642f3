// Prints the functions of a kernel: control flow, queries, and what invocations do together.
#include "codegen/spirv/writer.hpp"

#include <algorithm>

#include "codegen/spirv/memories.hpp"
#include "ir/access_run.hpp"
#include "ir/hidden_zero.hpp"

namespace samebits::codegen::spirv {
namespace {

using enum spv::Op;
using ir::Instruction;
using ir::Op;
using spv::BuiltIn;
using spv::Capability;
using spv::Scope;
using Semantics = spv::MemorySemanticsMask;

/// About the instructions that NVIDIA's cache holds: 128 KiB of 16 bytes each. A kernel that fits is better without
/// calls, since with any its driver spends four more instructions on each branch.
constexpr std::size_t most_inlined = 8192;

/// The instructions of the body, with every call inlined.
std::size_t inlined_size(const ir::Kernel& kernel) {
  std::vector<std::size_t> routines;
  const auto size_of = [&](const ir::Region& region) {
    std::size_t size = 0;
    for_each_instruction(region, [&](const Instruction& each) {
      size += each.op == Op::Call ? routines[index(each.attributes.routine)] : 1;
    });
    return size;
  };
  for (const ir::Routine& routine : kernel.routines) routines.push_back(size_of(routine.body));
  return size_of(kernel.body);
}

class Writer {
 public:
  Writer(const ir::Kernel& kernel, const Options& options)
      : kernel_(kernel),
        options_(options),
        scalars_(kernel, code_),
        memories_(kernel, scalars_, code_, options.is_hosted) {}

  Words write() {
    const bool may_call = options_.has_real_calls && inlined_size(kernel_) > most_inlined;
    for (const ir::Routine& routine : kernel_.routines)
      routines_.push_back(write(routine, may_call && stays_a_call(routine)));
    const Id main = code_.function(module_.declare(OpTypeVoid), {}, [&](const Words&) {
      hide_constants(kernel_.body);
      if (any_instruction(kernel_.body, [](const Instruction& each) { return each.op == Op::WorkgroupAny; }))
        start_voting();
      return write(kernel_.body);
    });
    module_.name(main, kernel_.entry);
    set_workgroup_size();
    set_float_controls(32, options_.f32);
    set_float_controls(64, options_.f64);
    memories_.finish();
    return module_.finish(main, kernel_.entry, code_.words());
  }

 private:
  void set_workgroup_size() {
    const Words sides = scalars_[kernel_.workgroup_size];
    Operands mode(spv::ExecutionMode::LocalSize);
    for (const ir::Value side : kernel_.workgroup_size) mode.add(kernel_.constant_bits(side).value_or(1));
    module_.add_mode(mode);
    if (std::ranges::all_of(kernel_.workgroup_size, [&](ir::Value side) { return kernel_.is_constant(side); })) return;
    const Id size = module_.global(OpSpecConstantComposite, module_.vector(module_.word(), 3), {sides});
    module_.decorate(size, {spv::Decoration::BuiltIn, BuiltIn::WorkgroupSize});
  }

  void set_float_controls(unsigned width, const FloatControls& controls) {
    const auto set = [&](bool is_wanted, Capability capability, spv::ExecutionMode mode) {
      if (!is_wanted || !module_.has_real(width)) return;
      module_.require(capability);
      module_.add_mode({mode, width});
    };
    using Mode = spv::ExecutionMode;
    set(controls.keeps_special_values, Capability::SignedZeroInfNanPreserve, Mode::SignedZeroInfNanPreserve);
    set(controls.keeps_subnormals, Capability::DenormPreserve, Mode::DenormPreserve);
  }

  /// llvmpipe 22 goes on running a loop's arithmetic for the lanes that have left it, and only masks their phis. So a
  /// result that the last iteration computed must be a phi, which takes a second exit that the driver cannot remove.
  [[nodiscard]] bool needs_idle_exit(const Instruction& loop) const {
    if (!options_.may_be_llvmpipe || loop.op != Op::Loop) return false;
    const ir::Region& body = loop.regions[0];
    const auto is_computed = [&](ir::Value value) {
      return !kernel_.is_constant(value) && std::ranges::count(body.parameters, value) == 0;
    };
    return body.instructions.back().op == Op::Yield && any_instruction(body, [&](const Instruction& each) {
             return each.op == Op::Break && each.attributes.label == loop.attributes.label &&
                    std::ranges::any_of(each.operands, is_computed);
           });
  }

  /// Gives a function that needs one a zero that the driver cannot see through.
  void hide_constants(const ir::Region& body) {
    const auto is_float = [&](ir::Value value) { return ir::is_float(kernel_.type(value)); };
    const auto needs_zero = [&](const Instruction& each) {
      return std::ranges::any_of(each.operands, is_float) || needs_idle_exit(each) ||
             changes_sign_of_double(kernel_, each);
    };
    if (!any_instruction(body, needs_zero)) return;
    if (options_.is_hosted) return scalars_.hide_constants_behind(memories_.first_push_constant());
    scalars_.hide_constants_behind(ir::hidden_zero(
        code_.built_in(BuiltIn::NumWorkgroups, 0),
        [&](Op op, Id x, Id y) { return code_.word(integer_opcode(op).value(), {x, y}); },
        [&](std::uint32_t number) { return module_.number(number); }));
  }

  /// Several results are returned as a struct.
  Id result_type(const ir::Routine& routine) {
    Words types;
    for (const ir::Type type : routine.results) types.push_back(module_.holder(type));
    if (types.size() == 1) return types[0];
    return module_.declare(types.empty() ? OpTypeVoid : OpTypeStruct, {types});
  }

  /// Many copies of a routine crowd the instruction cache, but a call slows down a loop even if it is never made.
  [[nodiscard]] bool stays_a_call(const ir::Routine& routine) const {
    const auto calls_it = [&](const Instruction& each) {
      return each.op == Op::Call && &kernel_[each.attributes.routine] == &routine;
    };
    int calls = 0;
    const bool is_in_loop = any_instruction(kernel_.body, [&](const Instruction& each) {
      calls += calls_it(each) ? 1 : 0;
      return each.op == Op::Loop && any_instruction(each.regions[0], calls_it);
    });
    return !is_in_loop && calls >= 8;
  }

  Id write(const ir::Routine& routine, bool is_called) {
    const Id type = result_type(routine);
    const Id id = code_.function(
        type, scalars_.holders(routine.body.parameters),
        [&](const Words& arguments) {
          scalars_.bind(routine.body.parameters, arguments);
          hide_constants(routine.body);
          const Words results = write(routine.body);
          return results.size() > 1 ? Words{code_(OpCompositeConstruct, type, {results})} : results;
        },
        is_called ? spv::FunctionControlMask::DontInline : spv::FunctionControlMask::MaskNone);
    module_.name(id, routine.name);
    return id;
  }

  Words call(const Instruction& call) {
    const ir::RoutineId callee = call.attributes.routine;
    const Id result =
        code_(OpFunctionCall, result_type(kernel_[callee]), {routines_[index(callee)], scalars_[call.operands]});
    if (call.results.size() == 1) return {result};
    Words results;
    for (const Id type : scalars_.holders(call.results))
      results.push_back(code_(OpCompositeExtract, type, {result, results.size()}));
    return results;
  }

  /// Returns what the region yields.
  Words write(const ir::Region& region) {
    for (std::span rest = region.instructions; code_.is_open();) {
      const Instruction& next = rest.front();
      if (next.op == Op::Yield) return scalars_[next.operands];
      if (ir::is_access(next.op)) {
        rest = rest.subspan(memories_.access(ir::access_run(kernel_, rest, 4)));
      } else {
        scalars_.bind(next.results, write(next));
        rest = rest.subspan(1);
      }
    }
    return {};
  }

  Words write(const Instruction& instruction) {
    const std::uint32_t axis = instruction.attributes.number;
    const auto operand = [&](std::size_t i) { return scalars_[instruction.operands[i]]; };
    // clang-format off
    switch (instruction.op) {
      case Op::LocalId:         return {code_.built_in(BuiltIn::LocalInvocationId, axis)};
      case Op::LocalIndex:      return {code_.built_in(BuiltIn::LocalInvocationIndex)};
      case Op::GroupId:         return {code_.built_in(BuiltIn::WorkgroupId, axis)};
      case Op::GroupCount:      return {code_.built_in(BuiltIn::NumWorkgroups, axis)};
      case Op::Gang:            return {of_subgroup(BuiltIn::SubgroupId)};
      case Op::GangLane:        return {of_subgroup(BuiltIn::SubgroupLocalInvocationId)};
      case Op::Size:            return {memories_.size(instruction.attributes.memory)};
      case Op::ImageShape:      return {memories_.image_shape(instruction.attributes.memory, axis)};
      case Op::Ballot:          return {ballot(operand(0))};
      case Op::GangAny:         return {code_.test(OpINotEqual, {ballot(operand(0)), module_.number(0)})};
      case Op::Shuffle:         return {shuffle(operand(0), operand(1))};
      case Op::WorkgroupAny:    return {vote(operand(0))};
      case Op::Call:            return call(instruction);
      case Op::If:              return branch(instruction);
      case Op::Loop:            return loop(instruction);
      case Op::Break:           code_.leave_loop(scalars_[instruction.operands]); break;
      case Op::Clear:           memories_.clear(instruction.attributes.memory); break;
      case Op::Fence:           fence(); break;
      case Op::SubgroupBarrier: module_.require(Capability::GroupNonUniform); barrier(Scope::Subgroup); break;
      case Op::Barrier:         barrier(Scope::Workgroup); break;
      default:                  scalars_.compute(instruction);
    }
    // clang-format on
    return {};
  }

  Words branch(const Instruction& construct) {
    return code_.branch(
        scalars_[construct.operands[0]], scalars_.holders(construct.results),
        [&] { return write(construct.regions[0]); }, [&] { return write(construct.regions[1]); });
  }

  Words loop(const Instruction& construct) {
    const ir::Region& body = construct.regions[0];
    for_each_instruction(body, [&](const Instruction& each) { memories_.note(each); });
    const Words result_types = scalars_.holders(construct.results);
    const auto write_body = [&](const Words& parameters) {
      scalars_.bind(body.parameters, parameters);
      if (needs_idle_exit(construct)) {
        const Id never = code_.test(OpINotEqual, {scalars_.hidden_zero(), module_.number(0)});
        code_.when(never, {}, [&] { return code_.leave_loop(code_.zeros(result_types)), Words(); });
      }
      return write(body);
    };
    return code_.loop(scalars_.holders(body.parameters), scalars_[construct.operands], result_types, write_body);
  }

  Id of_subgroup(BuiltIn which) {
    module_.require(Capability::GroupNonUniform);
    return code_.built_in(which);
  }

  Id in_subgroup(Capability capability, spv::Op op, Id type, const Words& operands) {
    module_.require(Capability::GroupNonUniform);
    module_.require(capability);
    return code_(op, type, {module_.number(Scope::Subgroup), operands});
  }

  Id ballot(Id truth) {
    const Id type = module_.vector(module_.word(), 4);
    return code_.word(OpCompositeExtract,
                      {in_subgroup(Capability::GroupNonUniformBallot, OpGroupNonUniformBallot, type, {truth}), 0});
  }

  Id shuffle(Id word, Id lane) {
    return in_subgroup(Capability::GroupNonUniformShuffle, OpGroupNonUniformShuffle, module_.word(), {word, lane});
  }

  Id ordering(Semantics classes) { return module_.number(Semantics::AcquireRelease | classes); }
  void fence() {
    code_.perform(OpMemoryBarrier, {module_.number(Scope::Device), ordering(memories_.written_classes())});
  }
  void barrier(Scope scope) {
    code_.perform(OpControlBarrier,
                  {module_.number(scope), module_.number(Scope::Workgroup), ordering(memories_.touched_classes())});
  }

  // Each invocation counts the votes that it has seen, and a yes writes that count where all can read it.

  void start_voting() {
    last_yes_ = module_.variable(spv::StorageClass::Workgroup, module_.word());
    votes_seen_ = module_.variable(spv::StorageClass::Private, module_.word(), {module_.number(0)});
    say_yes(module_.number(0));
    barrier(Scope::Workgroup);
  }

  void say_yes(Id count) {
    code_.perform(OpAtomicStore, {last_yes_, module_.number(Scope::Workgroup), module_.number(0), count});
  }

  Id vote(Id truth) {
    const Id count = code_.word(OpIAdd, {code_.word(OpLoad, {votes_seen_}), module_.number(1)});
    code_.perform(OpStore, {votes_seen_, count});
    code_.when(truth, {}, [&] { return say_yes(count), Words(); });
    barrier(Scope::Workgroup);
    const Id verdict = code_.test(OpIEqual, {code_.word(OpLoad, {last_yes_}), count});
    barrier(Scope::Workgroup);
    return verdict;
  }

  const ir::Kernel& kernel_;
  const Options& options_;
  Module module_;
  Code code_{module_};
  Scalars scalars_;
  Memories memories_;
  Words routines_;
  Id last_yes_ = 0;
  Id votes_seen_ = 0;
};

}  // namespace

std::vector<std::uint32_t> write(const ir::Kernel& kernel, const Options& options) {
  return Writer(kernel, options).write();
}

}  // namespace samebits::codegen::spirv
