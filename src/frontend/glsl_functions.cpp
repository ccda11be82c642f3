// The extended instruction set GLSL.std.450: the built-in functions of GLSL, HLSL and Slang.
#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

#include "frontend/formulas.hpp"
#include "frontend/importer.hpp"

namespace samebits::frontend {
namespace {

std::optional<Op> direct_form(GLSLstd450 function) {
  switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return Op::Round;
    case GLSLstd450Trunc: return Op::Trunc;
    case GLSLstd450Floor: return Op::Floor;
    case GLSLstd450Ceil: return Op::Ceil;
    case GLSLstd450FAbs: return Op::FAbs;
    case GLSLstd450Sqrt: return Op::Sqrt;
    case GLSLstd450Fma: return Op::Fma;
    case GLSLstd450Sin: return Op::Sin;
    case GLSLstd450Cos: return Op::Cos;
    case GLSLstd450Tan: return Op::Tan;
    case GLSLstd450Asin: return Op::Asin;
    case GLSLstd450Acos: return Op::Acos;
    case GLSLstd450Atan: return Op::Atan;
    case GLSLstd450Atan2: return Op::Atan2;
    case GLSLstd450Sinh: return Op::Sinh;
    case GLSLstd450Cosh: return Op::Cosh;
    case GLSLstd450Tanh: return Op::Tanh;
    case GLSLstd450Asinh: return Op::Asinh;
    case GLSLstd450Acosh: return Op::Acosh;
    case GLSLstd450Atanh: return Op::Atanh;
    case GLSLstd450Pow: return Op::Pow;
    case GLSLstd450Exp: return Op::Exp;
    case GLSLstd450Exp2: return Op::Exp2;
    case GLSLstd450Log: return Op::Log;
    case GLSLstd450Log2: return Op::Log2;
    case GLSLstd450FMin:
    case GLSLstd450NMin: return Op::FMin;
    case GLSLstd450FMax:
    case GLSLstd450NMax: return Op::FMax;
    case GLSLstd450UMin: return Op::UMin;
    case GLSLstd450UMax: return Op::UMax;
    case GLSLstd450SMin: return Op::SMin;
    case GLSLstd450SMax: return Op::SMax;
    default: return std::nullopt;
  }
}

Value inverse_sqrt(Emitter& b, Value x) {
  return b.type(x) == Type::F64 ? b(Op::FDiv, b.real_like(x, 1), b(Op::Sqrt, x)) : b(Op::Rsqrt, x);
}

Value sign(Emitter& b, Value x) {
  const Value zero = b.real_like(x, 0);
  const Value unless_positive = b(Op::Select, b(Op::FLt, x, zero), b.real_like(x, -1), zero);
  return b(Op::Select, b(Op::FLt, zero, x), b.real_like(x, 1), unless_positive);
}

Value mix(Emitter& b, Value x, Value y, Value a) {
  const Value from_x = b(Op::FMul, x, b(Op::FSub, b.real_like(a, 1), a));
  return b(Op::FAdd, from_x, b(Op::FMul, y, a));
}

Value smoothstep(Emitter& b, Value low, Value high, Value x) {
  const Value above = b(Op::FSub, x, low);
  const Value t = clamp(b, b(Op::FDiv, above, b(Op::FSub, high, low)), 0, 1);
  const Value square = b(Op::FMul, t, t);
  return b(Op::FMul, square, b(Op::FSub, b.real_like(t, 3), b(Op::FMul, b.real_like(t, 2), t)));
}

Values difference(Emitter& b, const Values& x, const Values& y) {
  return each([&](Value left, Value right) { return b(Op::FSub, left, right); }, x, y);
}

Value length(Emitter& b, const Values& x) { return b(Op::Sqrt, dot(b, x, x)); }

Values cross(Emitter& b, const Values& x, const Values& y) {
  const auto component = [&](int i, int j) { return determinant(b, {{x[i], y[i]}, {x[j], y[j]}}); };
  return {component(1, 2), component(2, 0), component(0, 1)};
}

Values face_forward(Emitter& b, const Values& normal, const Values& incident, const Values& reference) {
  const Value faces = b(Op::FLt, dot(b, reference, incident), b.real_like(normal[0], 0));
  return each([&](Value n) { return b(Op::Select, faces, n, b(Op::FNeg, n)); }, normal);
}

Values reflect(Emitter& b, const Values& incident, const Values& normal) {
  const Value twice = b(Op::FMul, b.real_like(normal[0], 2), dot(b, normal, incident));
  return difference(b, incident, scaled(b, normal, twice));
}

Values refract(Emitter& b, const Values& incident, const Values& normal, Value eta) {
  const Value cosine = dot(b, normal, incident);
  const Value zero = b.real_like(cosine, 0);
  const Value one = b.real_like(cosine, 1);
  eta = b.float_to(eta, b.type(cosine));
  const Value sine_squared = b(Op::FSub, one, b(Op::FMul, cosine, cosine));
  const Value k = b(Op::FSub, one, b(Op::FMul, b(Op::FMul, eta, eta), sine_squared));
  const Value root = b(Op::Sqrt, k);
  const Values along_normal = scaled(b, normal, b(Op::FAdd, b(Op::FMul, eta, cosine), root));
  const Value is_reflected = b(Op::FLt, k, zero);
  return each([&](Value x) { return b(Op::Select, is_reflected, zero, x); },
              difference(b, scaled(b, incident, eta), along_normal));
}

/// One call, with its operands at hand.
class Call {
 public:
  Call(Importer& in, const Instruction& instruction)
      : in_(in), b(in.b), operands_(instruction.from(2)), result_(in.type(instruction.type)) {}

  Values import(GLSLstd450 function) {
    if (const auto op = direct_form(function)) return direct(*op);
    switch (function) {
      case GLSLstd450InverseSqrt: return unary(inverse_sqrt);
      case GLSLstd450FSign: return unary(sign);
      case GLSLstd450SAbs:
        return each([&](Value x) { return b(Op::SMax, x, b(Op::Sub, b.integer_like(x, 0), x)); }, at(0));
      case GLSLstd450SSign:
        return each([&](Value x) { return b(Op::SMin, b(Op::SMax, x, b.integer_like(x, -1)), b.integer_like(x, 1)); },
                    at(0));
      case GLSLstd450Fract: return each([&](Value x) { return b(Op::FSub, x, b(Op::Floor, x)); }, at(0));
      case GLSLstd450Radians: return scaled(b, at(0), b.real(result_.scalar, std::numbers::pi / 180));
      case GLSLstd450Degrees: return scaled(b, at(0), b.real(result_.scalar, 180 / std::numbers::pi));
      case GLSLstd450FClamp:
      case GLSLstd450NClamp: return clamped(Op::FMax, Op::FMin);
      case GLSLstd450UClamp: return clamped(Op::UMax, Op::UMin);
      case GLSLstd450SClamp: return clamped(Op::SMax, Op::SMin);
      case GLSLstd450FMix: return ternary(mix);
      case GLSLstd450SmoothStep: return ternary(smoothstep);
      case GLSLstd450Step:
        return each([&](Value edge,
                        Value x) { return b(Op::Select, b(Op::FLt, x, edge), b.real_like(x, 0), b.real_like(x, 1)); },
                    at(0), at(1));

      case GLSLstd450Modf:
      case GLSLstd450ModfStruct: return split(modf);
      case GLSLstd450Frexp:
      case GLSLstd450FrexpStruct: return split(frexp);
      case GLSLstd450Ldexp: return each([&](Value x, Value n) { return ldexp(b, x, n); }, at(0), at(1));

      case GLSLstd450PackUnorm4x8: return pack_normalized(Type::I8, false);
      case GLSLstd450PackSnorm4x8: return pack_normalized(Type::I8, true);
      case GLSLstd450PackUnorm2x16: return pack_normalized(Type::I16, false);
      case GLSLstd450PackSnorm2x16: return pack_normalized(Type::I16, true);
      case GLSLstd450UnpackUnorm4x8: return unpack_normalized(Type::I8, false);
      case GLSLstd450UnpackSnorm4x8: return unpack_normalized(Type::I8, true);
      case GLSLstd450UnpackUnorm2x16: return unpack_normalized(Type::I16, false);
      case GLSLstd450UnpackSnorm2x16: return unpack_normalized(Type::I16, true);
      case GLSLstd450PackHalf2x16: return repack(b, converted(at(0), Type::F16), Type::I32);
      case GLSLstd450UnpackHalf2x16: return converted(repack(b, at(0), Type::F16), Type::F32);
      case GLSLstd450PackDouble2x32:
      case GLSLstd450UnpackDouble2x32: return repack(b, at(0), result_.scalar);

      case GLSLstd450Length: return {length(b, at(0))};
      case GLSLstd450Distance: return {length(b, difference(b, at(0), at(1)))};
      case GLSLstd450Normalize: return scaled(b, at(0), inverse_sqrt(b, dot(b, at(0), at(0))));
      case GLSLstd450Cross: return cross(b, at(0), at(1));
      case GLSLstd450FaceForward: return face_forward(b, at(0), at(1), at(2));
      case GLSLstd450Reflect: return reflect(b, at(0), at(1));
      case GLSLstd450Refract: return refract(b, at(0), at(1), at(2)[0]);
      case GLSLstd450Determinant: return {determinant(b, matrix())};
      case GLSLstd450MatrixInverse: return scalars_of(inverse(b, matrix()));

      case GLSLstd450FindILsb: return unary(lowest_bit);
      case GLSLstd450FindUMsb: return unary(highest_bit);
      case GLSLstd450FindSMsb:
        return each(
            [&](Value x) { return highest_bit(b, b(Op::Xor, x, b(Op::AShr, x, b.integer_like(x, b.width(x) - 1)))); },
            at(0));
      default: b.refuse_feature("interpolation functions");
    }
  }

 private:
  const Values& at(std::size_t i) { return in_.values(operands_[i]); }
  Matrix matrix() { return columns_of(at(0), in_.type_of(operands_[0]).count); }

  Values direct(Op op) {
    Matrix operands;
    for (const Id id : operands_) operands.push_back(in_.values(id));
    Values results;
    for (Values& components : transposed(operands)) results.push_back(b.apply(op, std::move(components)));
    return results;
  }

  Values unary(Value (*formula)(Emitter&, Value)) {
    return each([&](Value x) { return formula(b, x); }, at(0));
  }

  Values ternary(Value (*formula)(Emitter&, Value, Value, Value)) {
    return each([&](Value x, Value y, Value z) { return formula(b, x, y, z); }, at(0), at(1), at(2));
  }

  Values clamped(Op max, Op min) {
    return each([&](Value x, Value low, Value high) { return b(min, b(max, x, low), high); }, at(0), at(1), at(2));
  }

  /// A function of two results. The second goes through a pointer if there is one, and else into the same struct.
  Values split(std::pair<Value, Value> (*formula)(Emitter&, Value)) {
    const bool has_pointer = operands_.size() > 1;
    const Type second_type = has_pointer ? in_.place(operands_[1]).type->scalar : result_.part(1).scalar;
    Values firsts;
    Values seconds;
    for (const Value x : at(0)) {
      const auto [first, second] = formula(b, x);
      firsts.push_back(first);
      seconds.push_back(b.resize(second, second_type, true));
    }
    if (!has_pointer) return scalars_of({firsts, seconds});
    store(b, in_.place(operands_[1]), seconds);
    return firsts;
  }

  Values converted(const Values& floats, Type to) {
    return each([&](Value x) { return b.float_to(x, to); }, floats);
  }

  Values pack_normalized(Type type, bool is_signed) {
    return repack(b, each([&](Value x) { return to_normalized(b, x, type, is_signed); }, at(0)), Type::I32);
  }

  Values unpack_normalized(Type type, bool is_signed) {
    return each([&](Value x) { return from_normalized(b, x, is_signed); }, repack(b, at(0), type));
  }

  Importer& in_;
  Emitter& b;
  Words operands_;
  const DataType& result_;
};

}  // namespace

std::optional<Values> import_glsl_function(Importer& in, const Instruction& instruction) {
  if (instruction.op != spv::Op::OpExtInst) return std::nullopt;
  const std::string set = in.module[instruction[0]].text(0);
  if (set != "GLSL.std.450") in.b.refuse_feature("the extended instruction set " + set);
  return Call(in, instruction).import(instruction.as<GLSLstd450>(1));
}

}  // namespace samebits::frontend
