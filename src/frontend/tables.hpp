// Constant tables: the variables that are only ever given one constant, and the memory that holds such constants.
//
// GLSL has no pointer to a constant, so glslang copies a `const` array to a variable wherever it is indexed.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "frontend/variable.hpp"

namespace samebits::frontend {

class Tables {
 public:
  explicit Tables(const Module& module);

  /// Whether the id is a constant that no specialization changes.
  [[nodiscard]] bool is_constant(Id id) const { return constants_.contains(id); }
  /// The constant that a variable is given, if nothing else is ever written to it.
  [[nodiscard]] std::optional<Id> contents(Id variable) const;
  /// The constant memory that holds a composite. Equal constants share theirs.
  Variable variable(Emitter& b, const std::string& name, Id constant, const DataType& type);

 private:
  void find_constant(const Instruction& instruction);
  void follow_pointers(const Instruction& instruction);
  void write(Id pointer, Id value);
  void fill(Id constant, const DataType& type, std::span<std::vector<ir::Bits>> leaves) const;

  const Module& module_;
  std::unordered_set<Id> constants_;
  std::unordered_map<Id, Id> roots_;     ///< The private variable that each pointer points into.
  std::unordered_map<Id, Id> contents_;  ///< Zero for a variable that changes.
  std::unordered_map<Id, Variable> by_id_;
  std::map<std::pair<const DataType*, std::vector<std::vector<ir::Bits>>>, Id> by_value_;
};

}  // namespace samebits::frontend
