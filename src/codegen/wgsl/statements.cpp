// Prints the instructions of one function.
//
// A value is a `let`, except that the results of a construct, the parameters of a loop and what a guarded access gives
// are a `var`, declared before it.
#include "codegen/wgsl/statements.hpp"

#include <algorithm>
#include <stdexcept>

#include "codegen/text/listing.hpp"
#include "codegen/wgsl/refusal.hpp"
#include "codegen/wgsl/spelling.hpp"
#include "ir/access_run.hpp"

namespace samebits::codegen::wgsl {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

/// Tint allows 127 nested statements and counts two for each construct. An access may need three constructs more.
constexpr std::size_t deepest_nesting = 59;

class Printer : Listing {
 public:
  Printer(const ir::Kernel& kernel, const Overrides& overrides, const Memories& memories, std::string results)
      : Listing(kernel, literal, "let"), overrides_(overrides), memories_(memories), results_(std::move(results)) {}

  std::string function(const ir::Region& body) && {
    for (const Value parameter : body.parameters) name(parameter);
    depth_ = 1;
    for (const ir::MemoryId array : arrays(kernel_, body, ir::Space::Private)) line("{}", memories_.declaration(array));
    copy_overrides(body);
    depth_ = 0;
    region(body);
    return std::move(text_);
  }

 private:
  /// No `let` may have a value that the compiler knows: naga folds those too, and takes an overflow for an error.
  void copy_overrides(const ir::Region& body) {
    std::set<Value> used;
    ir::for_each_instruction(body, [&](const Instruction& i) { used.insert(i.operands.begin(), i.operands.end()); });
    for (const Value value : used) {
      if (!overrides_.holds(value)) continue;
      const std::string source = overrides_.expression(value);
      if (type(value) == Type::Bool)
        define(value, fmt::format("at_run_time(select(0u, 1u, {})) != 0u", source));
      else
        define(value, type(value) == Type::I32 ? fmt::format("at_run_time({})", source) : source);
    }
  }

  void region(const ir::Region& region) {
    ++depth_;
    for (std::span rest(region.instructions); !rest.empty();) {
      const Instruction& next = rest.front();
      if (!next.is_terminator()) locate(next.location);
      const Texture* image = next.op == Op::Store ? memories_.texture(next.attributes.memory) : nullptr;
      const auto run = ir::access_run(kernel_, rest, image != nullptr ? image->format().channels : 1);
      image != nullptr ? store_texel(*image, run) : instruction(next);
      rest = rest.subspan(run.size());
    }
    --depth_;
  }

  void instruction(const Instruction& i) {
    const ir::MemoryId id = i.attributes.memory;
    const char axis = "xyzw"[i.attributes.number % 4];
    const bool is_split = memories_.interface() != Interface::DropIn;
    const char* const group_id = is_split ? "group_id.{0} + dispatch.first_group.{0}" : "group_id.{0}";
    const char* const group_count = is_split ? "dispatch.group_count.{0}" : "group_count.{0}";
    // clang-format off
    switch (i.op) {
      case Op::LocalId:    return define(i.result(), fmt::format("local_id.{}", axis));
      case Op::LocalIndex: return define(i.result(), "local_index");
      case Op::GroupId:    return define(i.result(), fmt::format(fmt::runtime(group_id), axis));
      case Op::GroupCount: return define(i.result(), fmt::format(fmt::runtime(group_count), axis));
      case Op::Size:       return define(i.result(), memories_.size(id));
      case Op::ImageShape: return define(i.result(), memories_.image_shape(id, i.attributes.number));

      case Op::Load:            return guarded(i, load(i));
      case Op::Store:           return guarded(i, store(i, name(i.operands[2])));
      case Op::Atomic:
      case Op::Exchange:
      case Op::CompareExchange: return atomic(i);
      case Op::Clear:           return line("{} = array<u32, {}>();", memory(i), memories_.fixed_words(id).value());
      case Op::Fence:           return;  // The writer has made sure that none can be observed.

      case Op::Barrier:      return line("{}", memories_.barrier());
      case Op::WorkgroupAny: return define(i.result(), "workgroup_any(" + name(i.operands[0]) + ", local_index)");

      case Op::If:    return construct(i, fmt::format("if {}", name(i.operands[0])));
      case Op::Loop:  return construct(i, "loop");
      case Op::Yield: return yield(i);
      case Op::Break: return leave(i);
      case Op::Call:  return call(i);

      default: return compute(i);
    }
    // clang-format on
  }

  void compute(const Instruction& i) {
    if (i.results.size() != 1 || i.operands.empty() || !ir::is_pure(i.op))
      throw std::logic_error(fmt::format("{} has not been lowered for WGSL", ir::name(i.op)));
    std::vector<std::string> operands = names(i.operands);
    const bool rounds = ir::kind(i.op) != ir::Kind::Exact;
    for (std::size_t n = 0; n < operands.size(); ++n) {
      if (rounds && type(i.operands[n]) == Type::F32)
        operands[n] =
            is_opaque(i, n) ? fmt::format("as_f32({})", operands[n]) : fmt::format("opaque({}, {})", operands[n], n);
      else if (may_fail_to_fold(i, n))
        operands[n] = fmt::format("at_run_time({})", operands[n]);
    }
    define(i.result(), expression(i.op, kernel_.typing(i), operands));
    if (rounds) rounded_.insert(i.result());
  }

  /// Whether the compiler already knows nothing of the nth operand.
  [[nodiscard]] bool is_opaque(const Instruction& i, std::size_t n) const {
    return rounded_.contains(i.operands[n]) && std::ranges::count(std::span(i.operands).first(n), i.operands[n]) == 0;
  }

  [[nodiscard]] bool may_fail_to_fold(const Instruction& i, std::size_t n) const {
    const auto bits = kernel_.constant_bits(i.operands[n]);
    if (!bits || type(i.operands[n]) == Type::Bool) return false;
    if (std::ranges::all_of(i.operands, [&](Value operand) { return kernel_.is_constant(operand); })) return true;
    const bool shifts = i.op == Op::Shl || i.op == Op::LShr || i.op == Op::AShr;
    const bool divides = i.op == Op::UDiv || i.op == Op::SDiv || i.op == Op::URem || i.op == Op::SRem;
    return n == 1 && ((shifts && *bits >= 32) || (divides && *bits == 0));
  }

  // Memory.

  std::string word(const Instruction& access) {
    const ir::Attributes& at = access.attributes;
    std::string index = name(access.operands[0]);
    if (const auto known = kernel_.constant_bits(access.operands[0])) {
      const std::uint64_t place = (*known * at.stride + at.offset) / 4;
      const std::uint32_t sure = ir::is_binding(kernel_[at.memory].space) ? 1 << 28 : 1;
      const bool is_table = kernel_[at.memory].space == ir::Space::Constant;
      if (!is_table && place < memories_.fixed_words(at.memory).value_or(sure)) return memories_.word(at.memory, place);
      index = fmt::format("at_run_time({})", index);
    }
    if (at.stride != 4) index += fmt::format(" * {}u", at.stride / 4);
    if (at.offset != 0) index += fmt::format(" + {}u", at.offset / 4);
    return memories_.word(at.memory, index);
  }

  std::string load(const Instruction& i) {
    if (const Texture* image = memories_.texture(i.attributes.memory))
      return image->load(name(i.operands[0]), i.attributes.offset / ir::byte_size(image->format().type));
    return memories_.has_atomics(i.attributes.memory) ? fmt::format("atomicLoad(&{})", word(i)) : word(i);
  }

  std::string store(const Instruction& i, const std::string& value) {
    const bool is_atomic = memories_.has_atomics(i.attributes.memory);
    return fmt::format(fmt::runtime(is_atomic ? "atomicStore(&{}, {})" : "{} = {}"), word(i), value);
  }

  void store_texel(const Texture& image, std::span<const Instruction> run) {
    const auto has_first_guard = [&](const Instruction& i) { return i.operands[1] == run[0].operands[1]; };
    if (run.size() != image.format().channels || !std::ranges::all_of(run, has_first_guard))
      refuse(kernel_, run[0].location, "a store to part of a texel");
    std::vector<std::string> channels;
    for (const Instruction& i : run) channels.push_back(name(i.operands[2]));
    guarded(run[0], image.store(name(run[0].operands[0]), channels));
  }

  void guarded(const Instruction& access, const std::string& action) {
    const std::string guard = name(access.operands[1]);
    if (access.results.empty())
      return is_unguarded(access) ? line("{};", action) : line("if {} {{ {}; }}", guard, action);
    if (is_unguarded(access)) return define(access.result(), action);
    line("var {0} = 0u; if {1} {{ {0} = {2}; }}", name(access.result()), guard, action);
  }

  static std::string_view atomic_function(const Instruction& i) {
    if (i.op != Op::Atomic) return i.op == Op::Exchange ? "atomicExchange" : "";
    switch (i.attributes.combine) {
      case Op::Add: return "atomicAdd";
      case Op::And: return "atomicAnd";
      case Op::Or: return "atomicOr";
      case Op::Xor: return "atomicXor";
      case Op::UMin: return "atomicMin";
      case Op::UMax: return "atomicMax";
      default: return "";
    }
  }

  /// What a word that holds `old` becomes.
  std::string updated(const Instruction& i, const std::string& old) {
    const std::string operand = name(i.operands[2]);
    if (i.op == Op::CompareExchange)
      return fmt::format("select({0}, {2}, {0} == {1})", old, operand, name(i.operands[3]));
    if (i.op == Op::Exchange) return operand;
    return expression(i.attributes.combine, {Type::I32, Type::I32}, std::array{old, operand});
  }

  /// Words have no sign, and WGSL's compare-exchange may fail for no reason, so some atomics need a loop.
  void atomic(const Instruction& i) {
    const bool is_private = !memories_.has_atomics(i.attributes.memory);
    if (const std::string_view function = atomic_function(i); !function.empty() && !is_private)
      return guarded(i, fmt::format("{}(&{}, {})", function, word(i), name(i.operands[2])));

    const std::string old = name(i.result());
    line("var {} = 0u;", old);
    line("if {} {{", name(i.operands[1]));
    ++depth_;
    if (is_private) {
      line("{} = {};", old, load(i));
      line("{};", store(i, updated(i, old)));
    } else {
      line("loop {{");
      line("  {} = {};", old, load(i));
      line("  let next = {};", updated(i, old));
      line("  if next == {0} || atomicCompareExchangeWeak(&{1}, {0}, next).exchanged {{ break; }}", old, word(i));
      line("}}");
    }
    --depth_;
    line("}}");
  }

  // Control.

  void construct(const Instruction& i, std::string_view head) {
    if (open_.size() == deepest_nesting)
      refuse(kernel_, i.location, fmt::format("control flow that is nested more than {} deep", deepest_nesting));
    for (const Value result : i.results) line("var {}: {};", name(result), type_name(type(result)));
    const ir::Values& parameters = i.regions[0].parameters;
    for (std::size_t n = 0; n < parameters.size(); ++n) line("var {} = {};", name(parameters[n]), name(i.operands[n]));

    open_.push_back(&i);
    line("{} {{", head);
    if (i.op == Op::Loop && !has_exit(i)) line("  if false {{ break; }}  // WGSL has no loop without an exit.");
    region(i.regions[0]);
    if (i.op == Op::If && !does_nothing(i.regions[1])) {
      line("}} else {{");
      region(i.regions[1]);
    }
    line("}}");
    open_.pop_back();
  }

  static bool has_exit(const Instruction& loop) {
    return ir::any_instruction(loop.regions[0], [&](const Instruction& i) {
      return i.op == Op::Break && i.attributes.label == loop.attributes.label;
    });
  }

  void yield(const Instruction& i) {
    if (!open_.empty()) {
      const Instruction& construct = *open_.back();
      assign(construct.op == Op::Loop ? construct.regions[0].parameters : construct.results, i.operands);
    } else if (i.operands.size() == 1) {
      line("return {};", name(i.operands[0]));
    } else if (!i.operands.empty()) {
      line("return {}({});", results_, fmt::join(names(i.operands), ", "));
    }
  }

  void leave(const Instruction& i) {
    const auto loop = std::find_if(open_.rbegin(), open_.rend(), [](auto* open) { return open->op == Op::Loop; });
    if (loop == open_.rend() || (*loop)->attributes.label != i.attributes.label)
      throw std::logic_error("a break has not been lowered for WGSL");
    assign((*loop)->results, i.operands);
    line("break;");
  }

  void call(const Instruction& i) {
    const std::string call =
        fmt::format("{}({})", routine_name(kernel_, i.attributes.routine), fmt::join(names(i.operands), ", "));
    if (i.results.empty()) return line("{};", call);
    if (i.results.size() == 1) return define(i.result(), call);
    const std::string results = keep(call);
    for (std::size_t n = 0; n < i.results.size(); ++n) define(i.results[n], fmt::format("{}.r{}", results, n));
  }

  void define(Value value, std::string_view expression) { line("let {} = {};", name(value), expression); }

  const Overrides& overrides_;
  const Memories& memories_;
  std::string results_;
  std::vector<const Instruction*> open_;
  std::set<Value> rounded_;
};

}  // namespace

std::string statements(const ir::Kernel& kernel, const Overrides& overrides, const Memories& memories,
                       const ir::Region& body, const std::string& results) {
  return Printer(kernel, overrides, memories, results).function(body);
}

}  // namespace samebits::codegen::wgsl
