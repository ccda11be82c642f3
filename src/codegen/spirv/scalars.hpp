// The ids of a kernel's values, and the instructions that compute on them.
#pragma once

#include <span>

#include "codegen/spirv/code.hpp"
#include "ir/kernel.hpp"

namespace samebits::codegen::spirv {

/// The instruction that does an operation on integers, if there is one that takes just its operands.
std::optional<spv::Op> integer_opcode(ir::Op op);

/// Whether it is logic on an i64 that, on the bits of an f64, would only set, clear or flip the sign.
bool changes_sign_of_double(const ir::Kernel& kernel, const ir::Instruction& instruction);

class Scalars {
 public:
  /// Declares the specialization constants and the preamble.
  Scalars(const ir::Kernel& kernel, Code& code);

  /// Of type `Module::holder`. It may add an instruction to the current block.
  Id operator[](ir::Value value);
  Words operator[](std::span<const ir::Value> values);
  [[nodiscard]] Words holders(std::span<const ir::Value> values) const;
  void bind(ir::Value value, Id id) { held_[index(value)] = id; }
  void bind(std::span<const ir::Value> values, const Words& ids);

  /// Drivers fold x * 0, x + 0, x * 1 and the like. They cannot once the constant is XORed with `zero`, a word of the
  /// current function whose value they do not know.
  void hide_constants_behind(Id zero) { zero_ = zero; }
  [[nodiscard]] Id hidden_zero() const { return zero_; }

  /// An Exact or Arithmetic operation, or an rsqrt_estimate.
  void compute(const ir::Instruction& instruction);

 private:
  void declare(const ir::Specialization& constant);
  Id hidden(ir::Type type, ir::Bits bits);
  Id as_real(ir::Value value);
  Id pair(Id low, Id high);
  Id with_hidden_mask(const ir::Instruction& logic);
  Id sign_extended(Id word);
  Id convert_float(ir::Value value, ir::Type to);
  Id unsigned_to_f32(Id x);
  Id disguised(ir::Type type, Id real);
  Id result_of(const ir::Instruction& instruction);

  const ir::Kernel& kernel_;
  Code& code_;
  Module& module_;
  Words held_;
  Words reals_;  ///< An f32 as a float, where there is one already.
  Id zero_ = 0;
};

}  // namespace samebits::codegen::spirv
