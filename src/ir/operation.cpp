// Builds the operation table from its rows.
#include "ir/operation.hpp"

#include <array>

#include "ir/scalar.hpp"

namespace samebits::ir {
namespace {

using enum Kind;
using enum WidthRule;

constexpr TypeSet only(std::same_as<Type> auto... types) {
  return {static_cast<std::uint8_t>(((1U << static_cast<unsigned>(types)) | ...))};
}
constexpr TypeSet operator|(TypeSet a, TypeSet b) { return {static_cast<std::uint8_t>(a.members | b.members)}; }

constexpr TypeSet long_integers = only(Type::I32, Type::I64);
constexpr TypeSet long_numbers = long_integers | only(Type::F32, Type::F64);
constexpr TypeSet integers = only(Type::I8, Type::I16) | long_integers;
constexpr TypeSet words = only(Type::Bool) | integers;
constexpr TypeSet short_floats = only(Type::F16, Type::F32);
constexpr TypeSet floats = short_floats | only(Type::F64);
constexpr TypeSet numbers = integers | floats;
constexpr TypeSet any_type = words | floats;

constexpr Signature on(TypeSet domain, std::string_view letters) {
  const auto arrow = letters.find('>');
  return {.operands = letters.substr(0, arrow), .result = letters.substr(arrow + 1), .domain = domain};
}
constexpr Signature fixed(std::string_view letters) { return on({}, letters); }
constexpr Signature between(TypeSet domain, TypeSet range, WidthRule width = Any) {
  return {.operands = "T", .result = "U", .domain = domain, .range = range, .width = width};
}
constexpr Signature lowered(std::string_view letters, TypeSet domain = {}) {
  Signature signature = on(domain, letters);
  signature.lowered_only = true;
  return signature;
}
constexpr Signature variadic = {};

#define NONE nullptr
#define IS(expression)                                                                             \
  [](const Scalar& a, [[maybe_unused]] const Scalar& b, [[maybe_unused]] const Scalar& c, Type to, \
     Denormals denormals) { return result_bits(expression, to, denormals); }
#define OP(enumerator, ...) Operation{Op::enumerator, __VA_ARGS__},
constexpr std::array table = {
#include "ir/operations.def"
};
#undef OP
#undef IS
#undef NONE

}  // namespace

std::span<const Operation> operations() { return table; }

const Operation& operation(Op op) { return table[static_cast<std::size_t>(op)]; }

std::optional<Op> find_operation(std::string_view name) {
  const auto* const row = std::ranges::find(table, name, &Operation::name);
  return row == table.end() ? std::nullopt : std::optional(row->op);
}

Bits evaluate(Op op, Typing typing, std::span<const Bits> operands, Denormals denormals) {
  const auto operand = [&](std::size_t i) {
    return Scalar(typing.operand, i < operands.size() ? operands[i] : 0, denormals);
  };
  return operation(op).meaning(operand(0), operand(1), operand(2), typing.result, denormals);
}

std::optional<Bits> neutral_value(Op combine, Type type) {
  if (!operation(combine).signature.domain.contains(type)) return std::nullopt;
  switch (combine) {
    case Op::Add:
    case Op::Or:
    case Op::Xor:
    case Op::UMax: return 0;
    case Op::Mul: return 1;
    case Op::And:
    case Op::UMin: return all_ones(type);
    case Op::SMin: return sign_bit(type) - 1;
    case Op::SMax:
    case Op::FAdd: return sign_bit(type);
    case Op::FMul: return from_double(type, 1);
    case Op::FMin:
    case Op::FMax: return canonical_nan(type);
    default: return std::nullopt;
  }
}

}  // namespace samebits::ir
