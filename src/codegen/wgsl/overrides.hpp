// Specialization constants, and what the preamble makes of them, as WGSL's overrides.
#pragma once

#include <map>
#include <string>

#include "ir/kernel.hpp"

namespace samebits::codegen::wgsl {

class Overrides {
 public:
  explicit Overrides(const ir::Kernel& kernel);

  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  /// A constant, a specialization or a value of the preamble, as a bool or a u32. For all but a float, this is an
  /// override-expression.
  [[nodiscard]] std::string expression(ir::Value value) const;
  [[nodiscard]] bool holds(ir::Value value) const { return expressions_.contains(value); }

 private:
  void declare(const ir::Specialization& constant);

  const ir::Kernel& kernel_;
  std::string declarations_;
  std::map<ir::Value, std::string> expressions_;
};

}  // namespace samebits::codegen::wgsl
