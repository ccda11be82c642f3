// The instructions that change a value's type.
#include "frontend/formulas.hpp"
#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;
using spv::FPRoundingMode;

/// Rounds to nearest, and steps to the neighbour if that lies on the wrong side of x. The bits of a float count up with
/// its magnitude, from zero to infinity.
Value convert_float(Emitter& b, Value x, Type to, FPRoundingMode mode) {
  const Value nearest = b.float_to(x, to);
  if (mode == FPRoundingMode::RTE || ir::bit_width(to) >= b.width(x)) return nearest;

  Value rounds_outwards = b.boolean(false);
  if (mode == FPRoundingMode::RTN) rounds_outwards = has_sign_bit(b, x);
  if (mode == FPRoundingMode::RTP) rounds_outwards = b(Op::Not, has_sign_bit(b, x));
  const Value exact = b(Op::FAbs, x);
  const Value rounded = b(Op::FAbs, b.float_to(nearest, b.type(x)));
  const Value bits = b.bits_of(nearest);
  const auto stepped = [&](Op step, Value lesser, Value greater) {
    const Value is_wrong = b(Op::FLt, lesser, greater);
    return b(Op::Select, is_wrong, b(step, bits, b.integer_like(bits, 1)), bits);
  };
  const Value outwards = stepped(Op::Add, rounded, exact);
  return b.reinterpret(b(Op::Select, rounds_outwards, outwards, stepped(Op::Sub, exact, rounded)), to);
}

/// SPIR-V wants zero where the f16 would be subnormal.
Value quantize_to_f16(Emitter& b, Value x) {
  const Value rounded = b.float_to(b.float_to(x, Type::F16), b.type(x));
  const Value is_subnormal = b(Op::FLt, b(Op::FAbs, rounded), b.real_like(x, 0x1p-14));
  return b(Op::Select, is_subnormal, b(Op::FMul, rounded, b.real_like(x, 0)), rounded);
}

}  // namespace

std::optional<Values> import_conversion(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  const auto to = [&] { return in.type(instruction.type).scalar; };
  const auto unary = [&](auto formula) { return each(formula, in.values(instruction[0])); };
  const auto mode = [&](FPRoundingMode usual) {
    const auto asked = in.module.decoration(instruction.result, spv::Decoration::FPRoundingMode);
    return asked ? static_cast<FPRoundingMode>(*asked) : usual;
  };
  const auto convert = [&](Op op, FPRoundingMode usual) {
    if (mode(usual) != usual) b.refuse_feature("a rounding mode on a conversion between integers and floats");
    return unary([&](Value x) { return b.convert(op, to(), x); });
  };

  switch (instruction.op) {
    case OpConvertFToU: return convert(Op::FToU, FPRoundingMode::RTZ);
    case OpConvertFToS: return convert(Op::FToS, FPRoundingMode::RTZ);
    case OpConvertUToF: return convert(Op::UToF, FPRoundingMode::RTE);
    case OpConvertSToF: return convert(Op::SToF, FPRoundingMode::RTE);
    case OpUConvert: return unary([&](Value x) { return b.resize(x, to(), false); });
    case OpSConvert: return unary([&](Value x) { return b.resize(x, to(), true); });
    case OpFConvert: return unary([&](Value x) { return convert_float(b, x, to(), mode(FPRoundingMode::RTE)); });
    case OpQuantizeToF16: return unary([&](Value x) { return quantize_to_f16(b, x); });
    case OpBitcast: return repack(b, in.values(instruction[0]), to());
    default: return std::nullopt;
  }
}

}  // namespace samebits::frontend
