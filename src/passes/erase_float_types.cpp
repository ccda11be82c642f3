// Once nothing computes with a float type, its values are only bits, and become integers.
#include "passes/floats.hpp"
#include "passes/linker.hpp"

namespace samebits::passes {
namespace {

/// Works in place, so constants and specializations keep their types: the first get integer twins, and the second a
/// bitcast before each use.
class Erasure {
 public:
  Erasure(Kernel& kernel, const Profile& profile)
      : kernel_(kernel), profile_(profile), replacements_(kernel.value_count()) {}

  void run() {
    for (Memory& memory : kernel_.memories) memory.element = erased(memory.element);
    for (Routine& routine : kernel_.routines) {
      for (Type& result : routine.results) result = erased(result);
      erase(routine.body);
    }
    erase(kernel_.body);
  }

 private:
  [[nodiscard]] Type erased(Type type) const {
    return is_native(Op::Select, {type, type}, profile_) ? type : bits_type(type);
  }

  void erase(Region& region) {
    for (Value& parameter : region.parameters) define(parameter);
    std::vector<Instruction> instructions = std::exchange(region.instructions, {});
    Builder b(kernel_, region);
    for (Instruction& instruction : instructions) {
      for (Value& operand : instruction.operands) operand = use(b, operand);
      if (instruction.op == Op::Bitcast &&
          erased(kernel_.type(instruction.result())) == kernel_.type(instruction.operands[0])) {
        replacements_[index(instruction.result())] = instruction.operands[0];
        continue;
      }
      for (Region& inner : instruction.regions) erase(inner);
      for (Value& result : instruction.results) define(result);
      b.append(std::move(instruction));
    }
  }

  void define(Value& value) {
    const Type type = erased(kernel_.type(value));
    if (type == kernel_.type(value)) return;
    const Value old = std::exchange(value, kernel_.new_value(type));
    replacements_[index(old)] = value;
  }

  Value use(Builder& b, Value value) {
    if (const auto replacement = replacements_[index(value)]) return *replacement;
    const Type type = erased(kernel_.type(value));
    if (type == kernel_.type(value)) return value;
    const auto bits = kernel_.constant_bits(value);
    return bits ? b.constant(type, *bits) : b.convert(Op::Bitcast, type, value);
  }

  Kernel& kernel_;
  const Profile& profile_;
  std::vector<std::optional<Value>> replacements_;
};

}  // namespace

Kernel erase_float_types(Kernel kernel, const Profile& profile) {
  Erasure(kernel, profile).run();
  return kernel;
}

}  // namespace samebits::passes
