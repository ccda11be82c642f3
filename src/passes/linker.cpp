// Copies routines from the library, and calls the software routes.
#include "passes/linker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace samebits::passes {

/// Copies code from the library, and with it the memories and routines that it refers to.
class Linker::Import : public Copier {
 public:
  Import(const Kernel& source, Linker& linker) : Copier(source, linker.b), linker_(linker), caller_(b.location) {}

 private:
  void rewrite(const Instruction& instruction) override {
    b.location = caller_;
    if (!operation(instruction.op).has('m') && instruction.op != Op::Call) return copy(instruction);
    Instruction linked = instruction;
    if (instruction.op == Op::Call) {
      linked.attributes.routine = import(in[instruction.attributes.routine]);
    } else {
      linked.attributes.memory = import(instruction.attributes.memory);
    }
    copy(linked);
  }

  MemoryId import(MemoryId id) {
    if (memories_.contains(id)) return memories_[id];
    Memory memory = in[id];
    memory.length = mapped(memory.length);
    const std::vector<Memory>& present = b.kernel().memories;
    const auto is_same_table = [&](const Memory& other) {
      return other.space == Space::Constant && other.element == memory.element && other.data == memory.data;
    };
    const auto same = memory.space == Space::Constant ? std::ranges::find_if(present, is_same_table) : present.end();
    return memories_[id] = same == present.end() ? b.kernel().add(std::move(memory))
                                                 : MemoryId{static_cast<std::uint32_t>(same - present.begin())};
  }

  RoutineId import(const Routine& callee) {
    return linker_.routine(callee.name, in.types(callee.body.parameters), callee.results.front(),
                           [&](const Values& parameters) { return inline_region(callee.body, parameters).front(); });
  }

  Linker& linker_;
  const Location caller_;
  std::map<MemoryId, MemoryId> memories_;
};

void Linker::rewrite(const Instruction& instruction) {
  if (!operation(instruction.op).has('r')) return copy(instruction);
  Instruction call = instruction;
  call.attributes.routine = own_routines_[index(call.attributes.routine)];
  copy(call);
}

/// A routine comes after those that it calls, so the library's may have moved the kernel's own down the list.
Region Linker::rewrite_routine(const Region& body) {
  Region rewritten = copy_region(body);
  own_routines_.push_back(RoutineId{static_cast<std::uint32_t>(out.routines.size())});
  return rewritten;
}

Value Linker::inline_routine(std::string_view module, const std::string& name, const Values& arguments) {
  const auto [entry, is_new] = fetched_.try_emplace(fmt::format("{}/{}", module, name));
  if (is_new) entry->second = library_(module, name);
  return Import(entry->second, *this).inline_region(entry->second.routines.back().body, arguments).front();
}

RoutineId Linker::routine(const std::string& name, std::span<const Type> parameters, Type result, const Body& body) {
  if (!routines_.contains(name)) {
    const Values values = b.new_values(parameters);
    Region region = b.region(values, [&] { b.yield({body(values)}); });
    routines_[name] = RoutineId{static_cast<std::uint32_t>(out.routines.size())};
    out.routines.push_back({name, {result}, std::move(region)});
  }
  return routines_[name];
}

Value Linker::software(Op op, const Values& operands, Type result) {
  const Typing typing = {b.type(operands[0]), result};
  std::string title = fmt::format("soft_{}_{}", name(op), name(typing.operand));
  if (result != typing.operand && result != Type::Bool) title += fmt::format("_to_{}", name(result));
  Values bits = operands;
  for (Value& operand : bits) operand = bits_of(operand);
  const Type word = bits_type(result);
  const RoutineId id = routine(title, out.types(bits), word, [&](const Values& x) { return on_bits(op, typing, x); });
  return as(result, b.emit(Op::Call, bits, {&word, 1}, {.routine = id}).front());
}

Value Linker::software_if(Value is_wrong, Value guess, Op op, const Values& operands) {
  const Type type = b.type(guess);
  const auto redo = [&](Label) { b.yield({software(op, operands, type)}); };
  return b.branch(is_wrong, {&type, 1}, redo, [&](Label) { b.yield({guess}); }).front();
}

Value Linker::inline_software(Op op, const Values& operands, Type result) {
  Values bits = operands;
  for (Value& operand : bits) operand = bits_of(operand);
  return as(result, on_bits(op, {b.type(operands[0]), result}, bits));
}

Value Linker::on_bits(Op op, Typing typing, const Values& bits) {
  return kind(op) == Kind::Elementary ? elementary_on_bits(op, typing.result, bits)
                                      : arithmetic_on_bits(op, typing, bits);
}

/// kernels/soft/format.glsl states the convention.
Value Linker::arithmetic_on_bits(Op op, Typing typing, Values bits) {
  const unsigned from = bit_width(typing.operand);
  const unsigned to = bit_width(typing.result);
  const unsigned width = std::max({from, to, 32U});
  for (Value& operand : bits) operand = resize(operand, integer_type(width), op == Op::SToF ? Op::SExt : Op::ZExt);
  bits.insert(bits.end(), {b.i32(from), b.i32(to), b.boolean(denormals_ == Denormals::Flush)});
  return resize(inline_routine(fmt::format("soft{}", width), fmt::format("sb_{}", name(op)), bits),
                bits_type(typing.result));
}

Value Linker::elementary_on_bits(Op op, Type type, Values bits) {
  const bool flushes = type == Type::F32 && denormals_ == Denormals::Flush;
  for (Value& operand : bits) operand = flushes ? flush_bits(operand) : resize(operand, Type::I32);
  if (op == Op::Pow && type == Type::F32) bits.push_back(b.boolean(flushes));
  const std::string function = fmt::format("sb_integer_{}{}", name(op), type == Type::F16 ? "_f16" : "");
  const Value result = inline_routine("integer", function, bits);
  return flushes ? flush_bits(result) : resize(result, bits_type(type));
}

Value Linker::resize(Value x, Type to, Op extend) {
  if (b.type(x) == to) return x;
  return b.convert(bit_width(to) < bit_width(b.type(x)) ? Op::Wrap : extend, to, x);
}

Value Linker::as(Type type, Value bits) { return b.type(bits) == type ? bits : b.convert(Op::Bitcast, type, bits); }

Value Linker::bits_of(Value x) { return as(bits_type(b.type(x)), x); }

Value Linker::change_sign(Op op, Value x) {
  const Type type = b.type(x);
  const Value mask = b.constant(bits_type(type), op == Op::FNeg ? sign_bit(type) : ~sign_bit(type));
  return as(type, b(op == Op::FNeg ? Op::Xor : Op::And, bits_of(x), mask));
}

Value Linker::flush_bits(Value bits) {
  const Value is_tiny = b(Op::Eq, b(Op::And, bits, b.i32(infinity(Type::F32))), b.i32(0));
  return b(Op::Select, is_tiny, b(Op::And, bits, b.i32(sign_bit(Type::F32))), bits);
}

}  // namespace samebits::passes
