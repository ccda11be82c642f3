// SPIR-V and WGSL can compute little from specialization constants outside a function. So each function computes for
// itself what it needs of the preamble, and only the sizes stay there.
#include <fmt/format.h>

#include <algorithm>

#include "passes/folder.hpp"
#include "passes/passes.hpp"
#include "passes/shader_types.hpp"

namespace samebits::passes {
namespace {

using enum Op;

class Sinking : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  Region rewrite_routine(const Region& body) override {
    const Values parameters = b.new_values(in.types(body.parameters));
    bind(body.parameters, parameters);
    return b.region(parameters, [&] { rewrite_function(body); });
  }

  void rewrite_body() override { rewrite_function(in.body); }

  void rewrite_function(const Region& body) {
    visit(in.preamble.instructions);
    visit(body.instructions);
  }
};

/// Appends to the preamble an instruction with the same result, which no specialization makes undefined or an error.
void restate(Builder& b, Instruction instruction) {
  Folder f(b);
  const auto test = [&](Op op, Value x, Value y) { return f.emit({op, Type::Bool, {x, y}}); };
  const auto refuse = [&](Type type) {
    throw Error(ErrorKind::BadInput,
                fmt::format("the size of an array or of the workgroup depends on a specialization constant through {} "
                            "on {}, which a shader cannot state; make that constant an ordinary one",
                            name(instruction.op), name(type)),
                b.kernel().source(instruction.location));
  };
  const Typing typing = b.kernel().typing(instruction);
  for (const Type type : {typing.operand, typing.result})
    if (type != Type::Bool && type != Type::I32) refuse(type);

  Op& op = instruction.op;
  Values& x = instruction.operands;
  switch (op) {
    case UDiv:
    case URem:
    case SDiv:
    case SRem: {
      Value is_undefined = test(Eq, x[1], b.i32(0));
      if (op == SDiv || op == SRem) {
        const Value is_least = test(Eq, x[0], b.i32(sign_bit(Type::I32)));
        is_undefined = f(Or, is_undefined, f(And, is_least, test(Eq, x[1], b.i32(~0U))));
      }
      x[1] = f(Select, is_undefined, b.i32(1), x[1]);
      break;
    }
    case Shl:  // in WGSL, it may lose no bit
      x[1] = f(Shl, b.i32(1), f(And, x[1], b.i32(31)));
      op = Mul;
      break;
    case LShr:
    case AShr: x[1] = f(And, x[1], b.i32(31)); break;
    case UMin:
    case SMin:
    case UMax:
    case SMax: {
      const Value is_less = test(op == UMin || op == UMax ? ULt : SLt, x[0], x[1]);
      x = op == UMin || op == SMin ? Values{is_less, x[0], x[1]} : Values{is_less, x[1], x[0]};
      op = Select;
      break;
    }
    case UMulHigh:
    case SMulHigh:
    case PopCount:
    case Clz:
    case BitReverse:
    case Bitcast: refuse(Type::I32); break;
    default: break;
  }
  b.append(std::move(instruction));
}

}  // namespace

Kernel legalize_preamble(const Kernel& kernel, const Profile& profile) {
  for (const Specialization& constant : kernel.specializations)
    if (const Type type = kernel.type(constant.value); type != Type::F32 && !has_type(profile, type))
      throw Error(ErrorKind::BadInput,
                  fmt::format("specialization constant {} ('{}') is of type {}, which this target lacks; give it 32 "
                              "bits, or make it an ordinary constant",
                              constant.id, constant.name, name(type)),
                  kernel.source({}));

  Kernel k = remove_dead_code(Sinking(kernel).run());
  Builder b(k, k.preamble);
  for (Instruction& instruction : std::exchange(k.preamble.instructions, {})) restate(b, std::move(instruction));
  return k;
}

}  // namespace samebits::passes
