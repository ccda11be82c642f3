// One line for each operation on scalars.
#include "codegen/spirv/scalars.hpp"

#include <algorithm>
#include <stdexcept>

namespace samebits::codegen::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Type;

/// Whether a driver may know an identity for a float constant, or treat it otherwise than a value in a register.
bool invites_folding(Type type, ir::Bits bits) {
  const ir::Bits size = bits & ~ir::sign_bit(type);
  return size < ir::smallest_normal(type) || size >= ir::infinity(type) || size == ir::from_double(type, 1);
}

}  // namespace

bool changes_sign_of_double(const ir::Kernel& kernel, const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if ((op != Op::And && op != Op::Or && op != Op::Xor) || kernel.type(instruction.result()) != Type::I64) return false;
  const ir::Bits mask = op == Op::And ? ~ir::sign_bit(Type::F64) : ir::sign_bit(Type::F64);
  return std::ranges::any_of(instruction.operands, [&](ir::Value each) { return kernel.constant_bits(each) == mask; });
}

std::optional<spv::Op> integer_opcode(Op op) {
  // clang-format off
  switch (op) {
    case Op::Add:        return OpIAdd;
    case Op::Sub:        return OpISub;
    case Op::Mul:        return OpIMul;
    case Op::UDiv:       return OpUDiv;
    case Op::SDiv:       return OpSDiv;
    case Op::URem:       return OpUMod;
    case Op::And:        return OpBitwiseAnd;
    case Op::Or:         return OpBitwiseOr;
    case Op::Xor:        return OpBitwiseXor;
    case Op::Not:        return OpNot;
    case Op::Shl:        return OpShiftLeftLogical;
    case Op::LShr:       return OpShiftRightLogical;
    case Op::AShr:       return OpShiftRightArithmetic;
    case Op::PopCount:   return OpBitCount;
    case Op::BitReverse: return OpBitReverse;
    case Op::Eq:         return OpIEqual;
    case Op::Ne:         return OpINotEqual;
    case Op::ULt:        return OpULessThan;
    case Op::ULe:        return OpULessThanEqual;
    case Op::SLt:        return OpSLessThan;
    case Op::SLe:        return OpSLessThanEqual;
    default:             return std::nullopt;
  }
  // clang-format on
}

Scalars::Scalars(const ir::Kernel& kernel, Code& code)
    : kernel_(kernel), code_(code), module_(code.module), held_(kernel.value_count()), reals_(kernel.value_count()) {
  for (const ir::Specialization& constant : kernel.specializations) declare(constant);
  for (const ir::Instruction& instruction : kernel.preamble.instructions) compute(instruction);
}

void Scalars::declare(const ir::Specialization& constant) {
  const Type type = kernel_.type(constant.value);
  const ir::Bits bits = constant.default_bits;
  const Operands literal = ir::bit_width(type) == 64 ? Operands(bits, bits >> 32) : Operands(bits);
  Id id = 0;
  if (type == Type::Bool) {
    id = module_.global(bits != 0 ? OpSpecConstantTrue : OpSpecConstantFalse, module_.boolean(), {});
  } else {
    id = module_.global(OpSpecConstant, type == Type::F32 ? module_.real() : module_.holder(type), literal);
  }
  module_.decorate(id, {spv::Decoration::SpecId, constant.id});
  module_.name(id, constant.name);
  (type == Type::F32 ? reals_ : held_)[index(constant.value)] = id;
}

Id Scalars::operator[](ir::Value value) {
  const Type type = kernel_.type(value);
  if (const auto bits = kernel_.constant_bits(value))
    return type >= Type::F32 && invites_folding(type, *bits) ? hidden(type, *bits) : module_.constant(type, *bits);
  if (held_[index(value)] != 0) return held_[index(value)];
  // A specialization constant of f32 may be any of the constants that must be hidden.
  return code_.word(OpBitwiseXor, {code_.word(OpBitcast, {reals_[index(value)]}), zero_});
}

Words Scalars::operator[](std::span<const ir::Value> values) {
  Words ids;
  for (const ir::Value value : values) ids.push_back((*this)[value]);
  return ids;
}

Words Scalars::holders(std::span<const ir::Value> values) const {
  Words types;
  for (const ir::Value value : values) types.push_back(module_.holder(kernel_.type(value)));
  return types;
}

void Scalars::bind(std::span<const ir::Value> values, const Words& ids) {
  for (std::size_t i = 0; i < ids.size(); ++i) bind(values[i], ids[i]);
}

Id Scalars::hidden(Type type, ir::Bits bits) {
  const Id low = code_.word(OpBitwiseXor, {module_.number(bits), zero_});
  if (type == Type::F32) return low;
  return code_(OpBitcast, module_.real(64), {pair(low, module_.number(bits >> 32))});
}

Id Scalars::as_real(ir::Value value) {
  if (kernel_.type(value) != Type::F32) return (*this)[value];
  if (held_[index(value)] != 0 && reals_[index(value)] != 0) return reals_[index(value)];
  return code_(OpBitcast, module_.real(), {(*this)[value]});
}

Id Scalars::pair(Id low, Id high) {
  return code_(OpCompositeConstruct, module_.vector(module_.word(), 2), {low, high});
}

/// NVIDIA's driver would make a float's negation of it, which quiets a NaN and keeps its sign. So the mask is hidden.
Id Scalars::with_hidden_mask(const ir::Instruction& logic) {
  const Id type = module_.holder(Type::I64);
  Words operands = (*this)[logic.operands];
  Id& mask = operands[kernel_.is_constant(logic.operands[0]) ? 0 : 1];
  mask = code_(OpBitwiseXor, type, {mask, code_(OpBitcast, type, {pair(zero_, zero_)})});
  return code_(integer_opcode(logic.op).value(), type, {operands});
}

/// By halves, because Mesa 22 compares the result of an OpSConvert with a constant wrongly.
Id Scalars::sign_extended(Id word) {
  const Id high = code_.word(OpShiftRightArithmetic, {word, module_.number(31)});
  return code_(OpBitcast, module_.holder(Type::I64), {pair(word, high)});
}

/// The packing functions convert f16 with no capability.
Id Scalars::convert_float(ir::Value value, Type to) {
  const Id reals = module_.vector(module_.real(), 2);
  if (to == Type::F16) {
    const Id zero = module_.constant(OpConstantNull, module_.real());
    return code_.word(GLSLstd450PackHalf2x16, {code_(OpCompositeConstruct, reals, {as_real(value), zero})});
  }
  if (kernel_.type(value) == Type::F64) return code_(OpFConvert, module_.real(), {(*this)[value]});
  // Mesa drops a narrowing that it sees widened again.
  const Id bits = code_.word(OpBitwiseXor, {(*this)[value], zero_});
  if (to == Type::F64) return code_(OpFConvert, module_.real(64), {code_(OpBitcast, module_.real(), {bits})});
  return code_(OpCompositeExtract, module_.real(), {code_(GLSLstd450UnpackHalf2x16, reals, {bits}), 0});
}

/// SwiftShader rounds twice from 2^31 on. Half of such a number, with its last bit kept, rounds as the whole does.
Id Scalars::unsigned_to_f32(Id x) {
  const Id one = module_.number(1);
  const Id shift = code_.word(OpShiftRightLogical, {x, module_.number(31)});
  const Id small =
      code_.word(OpBitwiseOr, {code_.word(OpShiftRightLogical, {x, shift}), code_.word(OpBitwiseAnd, {x, one})});
  const Id bits = code_.word(OpBitcast, {code_(OpConvertSToF, module_.real(), {small})});
  const Id doubling = code_.word(OpShiftLeftLogical, {shift, module_.number(fraction_width(Type::F32))});
  return code_(OpBitcast, module_.real(), {code_.word(OpIAdd, {bits, doubling})});
}

/// The same float, from where no driver can tell. Mesa makes one rounding of two if it sees that an f64 which is
/// narrowed has come from an integer, and its LLVM drops the choice of a NaN if it sees a square root.
Id Scalars::disguised(Type type, Id real) {
  const bool is_double = type == Type::F64;
  const Id words = is_double ? module_.vector(module_.word(), 2) : module_.word();
  const Id zeros = is_double ? pair(zero_, zero_) : zero_;
  const Id same = code_(OpBitwiseXor, words, {code_(OpBitcast, words, {real}), zeros});
  return code_(OpBitcast, module_.real(ir::bit_width(type)), {same});
}

void Scalars::compute(const ir::Instruction& instruction) {
  const ir::Value result = instruction.result();
  const Id id = result_of(instruction);
  const bool changes_sign = instruction.op == Op::FNeg || instruction.op == Op::FAbs;
  if (kernel_.type(result) != Type::F32 || (kind(instruction.op) == ir::Kind::Exact && !changes_sign))
    return bind(result, id);

  reals_[index(result)] = id;
  if (!changes_sign) return bind(result, code_.word(OpBitcast, {id}));
  // Arithmetic takes the float, for which the change of sign is free. All else takes the bits, which no driver flushes.
  const auto sign = static_cast<std::uint32_t>(ir::sign_bit(Type::F32));
  const Id x = (*this)[instruction.operands[0]];
  bind(result, instruction.op == Op::FNeg ? code_.word(OpBitwiseXor, {x, module_.number(sign)})
                                          : code_.word(OpBitwiseAnd, {x, module_.number(~sign)}));
}

Id Scalars::result_of(const ir::Instruction& instruction) {
  const ir::Values& x = instruction.operands;
  const Type from = kernel_.type(x[0]);
  const Type to = kernel_.type(instruction.result());
  const Id type = module_.holder(to);

  const auto bits = [&](auto op) { return code_(op, type, {(*this)[x]}); };
  const auto recast = [&](spv::Op op) { return module_.holder(from) == type ? (*this)[x[0]] : bits(op); };
  const auto high_half = [&](spv::Op op) {
    return code_(OpCompositeExtract, type, {code_(op, module_.declare(OpTypeStruct, {type, type}), {(*this)[x]}), 1});
  };
  const auto real = [&](auto op) {
    Words operands;
    for (const ir::Value operand : x) operands.push_back(as_real(operand));
    const Id id = code_(op, to == Type::F32 ? module_.real() : type, {operands});
    module_.decorate(id, {spv::Decoration::NoContraction});
    return id;
  };
  const auto from_integer = [&](spv::Op op) {
    return from == Type::I64 && to == Type::F64 ? disguised(to, real(op)) : real(op);
  };

  if (zero_ != 0 && changes_sign_of_double(kernel_, instruction)) return with_hidden_mask(instruction);
  if (const auto opcode = integer_opcode(instruction.op); opcode && from != Type::Bool) return bits(*opcode);
  // clang-format off
  switch (instruction.op) {
    case Op::UMulHigh:   return high_half(OpUMulExtended);
    case Op::SMulHigh:   return high_half(OpSMulExtended);
    // Vulkan leaves OpSRem undefined for a negative operand.
    case Op::SRem:       return code_(OpISub, type, {(*this)[x[0]], code_(OpIMul, type, {bits(OpSDiv), (*this)[x[1]]})});
    case Op::UMin:       return bits(GLSLstd450UMin);
    case Op::UMax:       return bits(GLSLstd450UMax);
    case Op::SMin:       return bits(GLSLstd450SMin);
    case Op::SMax:       return bits(GLSLstd450SMax);
    case Op::And:        return bits(OpLogicalAnd);
    case Op::Or:         return bits(OpLogicalOr);
    case Op::Not:        return bits(OpLogicalNot);
    case Op::Xor:
    case Op::Ne:         return bits(OpLogicalNotEqual);
    case Op::Eq:         return bits(OpLogicalEqual);
    case Op::Clz:        return code_(OpISub, type, {module_.number(31), bits(GLSLstd450FindUMsb)});
    case Op::Select:     return bits(OpSelect);
    case Op::Bitcast:    return recast(OpBitcast);
    case Op::ZExt:       return recast(OpUConvert);
    case Op::SExt:       return sign_extended((*this)[x[0]]);
    case Op::Wrap:       return to == Type::I32 ? bits(OpUConvert)
                                                : code_(OpBitwiseAnd, type, {(*this)[x], module_.number(all_ones(to))});
    case Op::FNeg:       return real(OpFNegate);
    case Op::FAbs:       return real(GLSLstd450FAbs);
    case Op::FAdd:       return real(OpFAdd);
    case Op::FSub:       return real(OpFSub);
    case Op::FMul:       return real(OpFMul);
    case Op::FDiv:       return real(OpFDiv);
    case Op::Sqrt:       return disguised(to, real(GLSLstd450Sqrt));
    case Op::Fma:        return real(GLSLstd450Fma);
    case Op::FMin:       return real(GLSLstd450NMin);
    case Op::FMax:       return real(GLSLstd450NMax);
    case Op::Floor:      return real(GLSLstd450Floor);
    case Op::Ceil:       return real(GLSLstd450Ceil);
    case Op::Trunc:      return real(GLSLstd450Trunc);
    case Op::Round:      return real(GLSLstd450RoundEven);
    case Op::FEq:        return real(OpFOrdEqual);
    case Op::FNe:        return x[0] == x[1] ? code_(OpIsNan, type, {as_real(x[0])}) : real(OpFUnordNotEqual);
    case Op::FLt:        return real(OpFOrdLessThan);
    case Op::FLe:        return real(OpFOrdLessThanEqual);
    case Op::FConvert:   return convert_float(x[0], to);
    case Op::UToF:       return from == Type::I32 && to == Type::F32 ? unsigned_to_f32((*this)[x[0]])
                                                                     : from_integer(OpConvertUToF);
    case Op::SToF:       return from_integer(OpConvertSToF);
    case Op::FToU:       return real(OpConvertFToU);
    case Op::FToS:       return real(OpConvertFToS);
    case Op::RsqrtEstimate: return real(GLSLstd450InverseSqrt);
    default: throw std::logic_error("lowering has left a " + std::string(name(instruction.op)) + " in a shader");
  }
  // clang-format on
}

}  // namespace samebits::codegen::spirv
