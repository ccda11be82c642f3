// The frame of the passes that bring built-in routines into a kernel.
#pragma once

#include <map>

#include "passes/library.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {

class Linker : public Rewriter {
 public:
  /// The software routes obey `denormals`.
  Linker(const Kernel& source, const Library& library, Denormals denormals)
      : Rewriter(source), library_(library), denormals_(denormals) {}

 protected:
  using Body = std::function<Value(const Values& parameters)>;

  /// Copies, and keeps calls pointing at their routines.
  void rewrite(const Instruction& instruction) override;

  /// Emits a function of the library in place. The `outlined_` functions that it calls become routines.
  Value inline_routine(std::string_view module, const std::string& name, const Values& arguments);
  /// The routine of that name, made from `body` the first time. It stands in for any of the library with that name.
  RoutineId routine(const std::string& name, std::span<const Type> parameters, Type result, const Body& body);

  /// An Arithmetic or Elementary operation as a call to code that uses integers alone.
  Value software(Op op, const Values& operands, Type result);
  /// `guess`, or the operation in software if `is_wrong` holds.
  Value software_if(Value is_wrong, Value guess, Op op, const Values& operands);
  /// The body of the routine that `software` calls, but with floats for its operands and its result.
  Value inline_software(Op op, const Values& operands, Type result);
  /// Any other value is left as it is.
  Value bits_of(Value x);
  /// An fneg or an fabs, done to the bits.
  Value change_sign(Op op, Value x);
  /// The bits of an f32, with a subnormal turned into zero.
  Value flush_bits(Value bits);

 private:
  class Import;

  Region rewrite_routine(const Region& body) override;
  Value arithmetic_on_bits(Op op, Typing typing, Values bits);
  Value elementary_on_bits(Op op, Type type, Values bits);
  Value on_bits(Op op, Typing typing, const Values& bits);
  Value resize(Value x, Type to, Op extend = Op::ZExt);
  Value as(Type type, Value bits);

  const Library& library_;
  const Denormals denormals_;
  std::map<std::string, Kernel> fetched_;
  std::map<std::string, RoutineId> routines_;
  std::vector<RoutineId> own_routines_;
};

/// The integer type that holds the bits of a float, and any other type itself.
constexpr Type bits_type(Type type) { return is_float(type) ? integer_type(bit_width(type)) : type; }

}  // namespace samebits::passes
