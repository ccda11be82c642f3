// The IR builder, with the idioms that the whole importer shares.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "ir/builder.hpp"

namespace samebits::frontend {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;

class Emitter : public ir::Builder {
 public:
  explicit Emitter(ir::Kernel& kernel) : Builder(kernel, kernel.body) {}

  /// Throws a BadInput error at the current location.
  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void refuse_feature(const std::string& feature) const { refuse("not supported: " + feature); }
  [[noreturn]] void refuse_size() const;
  [[noreturn]] void refuse_nesting() const;
  /// Counts instructions that have no result, and refuses the kernel as soon as it is past the limit.
  void spend(std::size_t instructions);

  /// The instructions that `fill` emits, without the yield that would close them.
  std::vector<ir::Instruction> capture(const std::function<void()>& fill);
  /// Sends what `fill` emits to the kernel's preamble.
  void in_preamble(const std::function<void()>& fill);
  Value specialization(ir::Specialization constant, Type type);
  /// What a constant, a specialization or a value of the preamble is when the user sets nothing.
  [[nodiscard]] ir::Bits default_bits(Value value) const;

  [[nodiscard]] std::optional<ir::Bits> bits(Value value) const { return kernel().constant_bits(value); }
  [[nodiscard]] unsigned width(Value value) const { return ir::bit_width(type(value)); }

  /// Constants of the type of `model`.
  Value integer_like(Value model, ir::Bits bits) { return constant(type(model), bits); }
  Value real_like(Value model, double number) { return real(type(model), number); }

  // These emit nothing where there is nothing to do.
  Value resize(Value integer, Type to, bool is_signed = false);
  Value reinterpret(Value value, Type to);
  Value float_to(Value value, Type to);
  Value both(Value a, Value b);
  Value below(Value a, Value b);  ///< Unsigned.
  Value times(Value a, Value b);

  Value bits_of(Value value) { return reinterpret(value, ir::integer_type(width(value))); }
  /// `choices[index]`, or zero if there is no such choice.
  Value choose(Value index, const Values& choices);

 private:
  std::size_t spent_ = 0;
  std::unordered_map<Value, ir::Bits> defaults_;
};

/// `function` of the first scalars of each list, of the second ones, and so on.
template <typename... Rest>
Values each(auto&& function, const Values& first, const Rest&... rest) {
  Values results;
  results.reserve(first.size());
  for (std::size_t i = 0; i < first.size(); ++i) results.push_back(function(first[i], rest.at(i)...));
  return results;
}

}  // namespace samebits::frontend
