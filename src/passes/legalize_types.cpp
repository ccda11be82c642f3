// Keeps each value in types that the shader has. A narrow one is the low bits of a word whose other bits are zero.
#include <algorithm>
#include <stdexcept>
#include <unordered_set>

#include "passes/integer_pairs.hpp"
#include "passes/passes.hpp"
#include "passes/reinterpret.hpp"
#include "passes/rewriter.hpp"
#include "passes/shader_types.hpp"

namespace samebits::passes {
namespace {

using enum Op;

bool is_narrow(Type type) { return type != Type::Bool && bit_width(type) < 32; }

bool is_signed(Op op) {
  return op == SMulHigh || op == SDiv || op == SRem || op == SMin || op == SMax || op == AShr || op == SLt || op == SLe;
}

/// Graphics APIs have these for 32 bits alone.
bool is_for_words(Op op) { return op == UMulHigh || op == SMulHigh || op == PopCount || op == Clz || op == BitReverse; }

class TypeLegalization : public Rewriter {
 public:
  TypeLegalization(const Kernel& kernel, const Profile& profile) : Rewriter(kernel), profile_(profile) {}

 private:
  [[nodiscard]] std::vector<Type> held_types(std::span<const Type> types) const {
    std::vector<Type> held;
    for (const Type type : types) std::ranges::copy(holders(profile_, type), std::back_inserter(held));
    return held;
  }

  Values held_constant(Type type, Bits bits) {
    Values parts;
    for (const Type holder : holders(profile_, type)) parts.push_back(b.constant(holder, bits >> 32 * parts.size()));
    return parts;
  }

  /// What holds an old value.
  Values held(Value old) {
    if (const auto bits = in.constant_bits(old)) return held_constant(in.type(old), *bits);
    if (const auto found = parts_.find(old); found != parts_.end()) return found->second;
    return {reinterpret(b, mapped(old), holders(profile_, in.type(old))[0])};  // a specialization, or of the preamble
  }

  Values held(const Values& old) {
    Values parts;
    for (const Value value : old) std::ranges::copy(held(value), std::back_inserter(parts));
    return parts;
  }

  /// New values to hold old ones.
  Values define(const Values& old) {
    for (const Value value : old) parts_[value] = b.new_values(holders(profile_, in.type(value)));
    return held(old);
  }

  Region rewrite_routine(const Region& body) override { return rewrite_region(body); }

  Region rewrite_region(const Region& region) {
    return b.region(define(region.parameters), [&] { visit(region.instructions); });
  }

  void rewrite_body() override {
    for (Routine& routine : out.routines) routine.results = held_types(routine.results);
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    const auto lacks = [&](Value value) { return !has_type(profile_, in.type(value)); };
    const bool is_legal =
        std::ranges::none_of(instruction.operands, lacks) && std::ranges::none_of(instruction.results, lacks);
    if (kind(instruction.op) == Kind::Control) return keep(instruction);
    if (is_legal && is_for_words(instruction.op) && in.type(instruction.result()) == Type::I64)
      return compute_in_halves(instruction);
    if (is_legal) return keep(instruction);
    if (kind(instruction.op) != Kind::Exact) return keep_narrow(instruction);
    Values result = compute(instruction);
    parts_[instruction.result()] = std::move(result);
  }

  /// The same instruction, on what holds its values.
  void keep(const Instruction& instruction) {
    Instruction kept{instruction.op, held(instruction.operands), {}, instruction.attributes, {}, b.location};
    Attributes& attributes = kept.attributes;
    if (instruction.is_construct()) bind(attributes.label, out.new_label());
    if (operation(kept.op).has('l')) attributes.label = mapped(attributes.label);
    if (operation(kept.op).has('r')) attributes.routine = static_cast<RoutineId>(index(attributes.routine) + 1);
    for (const Region& region : instruction.regions) kept.regions.push_back(rewrite_region(region));
    kept.results = define(instruction.results);
    b.append(std::move(kept));
  }

  /// An access to a texel, or a conversion of an f16: the narrow value lasts no longer than it must.
  void keep_narrow(const Instruction& instruction) {
    for (const Values* values : {&instruction.operands, &instruction.results})
      for (const Type type : in.types(*values))
        if (!has_type(profile_, type) && !is_narrow(type))
          throw std::logic_error(std::string(name(instruction.op)) + " is left on " + std::string(name(type)));
    Values operands;
    for (const Value old : instruction.operands) operands.push_back(reinterpret(b, held(old)[0], in.type(old)));
    for (const Value result : b.emit(instruction.op, operands, result_types(instruction), instruction.attributes))
      parts_[instruction.result()] = {reinterpret(b, result, holders(profile_, b.type(result))[0])};
  }

  void compute_in_halves(const Instruction& instruction) {
    const Values operands = held(instruction.operands);
    const Pair x = split(b, operands.front());
    parts_[instruction.result()] = {join(b, pairs_.compute(instruction.op, x, split(b, operands.back())))};
  }

  Values compute(const Instruction& instruction) {
    const Op op = instruction.op;
    const auto [type, result] = in.typing(instruction);
    Values x = held(instruction.operands.back());
    switch (op) {
      case Select: {
        const Value condition = held(instruction.operands[0])[0];
        const Values then = held(instruction.operands[1]);
        for (std::size_t i = 0; i < x.size(); ++i) x[i] = b(Select, condition, then[i], x[i]);
        return x;
      }
      case FNeg:
      case FAbs: {
        const Value sign = held_constant(type, sign_bit(type)).back();
        x.back() = op == FNeg ? b(Xor, x.back(), sign) : b(And, x.back(), b(Not, sign));
        return x;
      }
      case Bitcast: return x.size() == 2 ? x : Values{reinterpret(b, x[0], holders(profile_, result)[0])};
      case Wrap: return {cut(reinterpret(b, x[0], Type::I32), result)};
      case ZExt:
      case SExt: {
        if (op == SExt) signed_words_.insert(instruction.result());
        const Value word = op == SExt ? with_sign(x[0], type) : x[0];
        if (result != Type::I64) return {cut(word, result)};
        return profile_.i64 ? Values{b.convert(op, result, word)} : values(pairs_.widen(word, op == SExt));
      }
      default: break;
    }
    const Values first = held(instruction.operands.front());
    if (is_narrow(type)) return {compute_narrow(op, type, first[0], x[0])};
    if (result == Type::Bool) return {pairs_.compare(op, pair(first), pair(x))};
    if (op == Mul && std::ranges::all_of(instruction.operands, [&](Value v) { return signed_words_.contains(v); }))
      return values(pairs_.product(first[0], x[0], true));
    return values(pairs_.compute(op, pair(first), pair(x)));
  }

  Value compute_narrow(Op op, Type type, Value x, Value y) {
    const std::uint32_t width = bit_width(type);
    if (is_signed(op)) {
      x = with_sign(x, type);
      y = with_sign(y, type);
    }
    switch (op) {
      case UMulHigh:
      case SMulHigh: return cut(b(LShr, b(Mul, x, y), b.i32(width)), type);
      case Shl:
      case AShr: return cut(b(op, x, b(And, y, b.i32(width - 1))), type);
      case LShr: return b(op, x, b(And, y, b.i32(width - 1)));
      case Not: return b(Xor, x, b.i32(all_ones(type)));
      case PopCount: return b(op, x);
      case Clz: return b(Sub, b(op, x), b.i32(32 - width));
      case BitReverse: return b(LShr, b(op, x), b.i32(32 - width));
      default: break;
    }
    const Value z = b(op, x, y);
    const bool may_spill = op == Add || op == Sub || op == Mul || is_signed(op);
    return may_spill && b.type(z) != Type::Bool ? cut(z, type) : z;
  }

  Value cut(Value word, Type type) { return b(And, word, b.i32(all_ones(type))); }

  Value with_sign(Value word, Type type) {
    const Value unused = b.i32(32 - bit_width(type));
    return b(AShr, b(Shl, word, unused), unused);
  }

  static Pair pair(const Values& words) { return {words[0], words[1]}; }
  static Values values(Pair x) { return {x.low, x.high}; }

  const Profile profile_;
  PairArithmetic pairs_{b};  // its routine comes first, so the kernel's own move down by one
  std::unordered_map<Value, Values> parts_;
  std::unordered_set<Value> signed_words_;  // old values whose high word only repeats the sign
};

}  // namespace

Kernel legalize_types(const Kernel& kernel, const Profile& profile) { return TypeLegalization(kernel, profile).run(); }

}  // namespace samebits::passes
