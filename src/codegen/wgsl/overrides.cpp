// Specialization constants, and what the preamble makes of them, as WGSL's overrides.
#include "codegen/wgsl/overrides.hpp"

#include <fmt/format.h>

#include <cmath>

#include "codegen/text/names.hpp"
#include "codegen/wgsl/refusal.hpp"
#include "codegen/wgsl/spelling.hpp"

namespace samebits::codegen::wgsl {
namespace {

using ir::Type;

/// naga takes an overflow among overrides for an error, and adding a negative number is one. So the top bits go apart.
std::string wrapping(ir::Op op, ir::Typing typing, std::span<const std::string> x) {
  if (op == ir::Op::Add)
    return fmt::format("(({0} & 0x7fffffffu) + ({1} & 0x7fffffffu)) ^ (({0} ^ {1}) & 0x80000000u)", x[0], x[1]);
  if (op == ir::Op::Sub)
    return fmt::format("(({0} | 0x80000000u) - ({1} & 0x7fffffffu)) ^ (({0} ^ ~{1}) & 0x80000000u)", x[0], x[1]);
  return expression(op, typing, x);
}

}  // namespace

Overrides::Overrides(const ir::Kernel& kernel) : kernel_(kernel) {
  for (const ir::Specialization& constant : kernel.specializations) declare(constant);
  for (const ir::Instruction& i : kernel.preamble.instructions) {
    std::vector<std::string> operands;
    for (const ir::Value operand : i.operands) operands.push_back(expression(operand));
    const std::string name = fmt::format("p{}", expressions_.size());
    declarations_ += fmt::format("override {}: {} = {};\n", name, type_name(kernel.type(i.result())),
                                 wrapping(i.op, kernel.typing(i), operands));
    expressions_[i.result()] = name;
  }
}

void Overrides::declare(const ir::Specialization& constant) {
  constexpr std::uint32_t largest_id = 65535;
  const auto lacks = [&](std::string_view what) {
    refuse(kernel_, {}, fmt::format("the specialization constant '{}': an override {}", constant.name, what));
  };
  const Type type = kernel_.type(constant.value);
  if (type != Type::Bool && ir::bit_width(type) != 32) lacks("is a bool or has 32 bits");
  if (constant.id > largest_id) lacks(fmt::format("has an id of at most {}", largest_id));

  const std::string name = identifier('s', constant.id, constant.name);
  std::string typed = fmt::format("{} = {}", type_name(type), literal(type, constant.default_bits));
  expressions_[constant.value] = name;
  if (type == Type::F32) {
    const auto value = static_cast<float>(ir::to_double(type, constant.default_bits));
    if (value != 0 && !std::isnormal(value)) lacks("cannot be infinite, subnormal or a NaN");
    typed = fmt::format("f32 = {:a}f /* {} */", double{value}, value);
    expressions_[constant.value] = fmt::format("override_bits({})", name);
  } else if (type == Type::I32 && constant.is_signed) {
    typed = fmt::format("i32 = {}", ir::as_signed(type, constant.default_bits));
    expressions_[constant.value] = fmt::format("u32({})", name);
  }
  declarations_ += fmt::format("@id({}) override {}: {};\n", constant.id, name, typed);
}

std::string Overrides::expression(ir::Value value) const {
  const auto bits = kernel_.constant_bits(value);
  return bits ? literal(kernel_.type(value), *bits) : expressions_.at(value);
}

}  // namespace samebits::codegen::wgsl
