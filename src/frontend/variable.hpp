// Where the scalars of a variable lie in the memories of the IR.
#pragma once

#include "frontend/data_type.hpp"

namespace samebits::frontend {

/// The scalars of one leaf of a variable's type: an array with a dimension for each array, matrix and vector around it.
struct Leaf {
  /// A step along it is `stride * scale` bytes. The scale is 1 unless a later dimension has a specialized length.
  struct Dimension {
    const DataType* sequence = nullptr;
    std::uint32_t stride = 0;
    Value scale = {};
  };

  std::string name;                ///< The members that lead to it, joined by dots.
  const DataType* type = nullptr;  ///< A scalar, or else an empty struct, which takes no memory.
  ir::MemoryId memory = {};
  std::uint64_t offset = 0;
  std::vector<Dimension> dimensions;  ///< The outermost first.

  [[nodiscard]] bool is_scalar() const { return type->kind == DataType::Kind::Scalar; }
};

struct Variable {
  ir::Space space = ir::Space::Private;
  std::vector<Leaf> leaves;
  ir::MemoryId binding = {};               ///< Of a buffer or an image.
  std::optional<spv::BuiltIn> built_in;    ///< Of an input, which has no leaves.
  std::optional<ir::Address> is_assigned;  ///< Of a constant table that reads as zero until the shader assigns it.
};

/// The leaves of a type, at the offsets and strides that its decorations give.
std::vector<Leaf> declared_layout(Emitter& b, const DataType& type);

/// A new variable with a dense array for each leaf.
Variable allocate(Emitter& b, const std::string& name, ir::Space space, const DataType& type);

/// Zeroes a private variable.
void clear(Emitter& b, const Variable& variable);

}  // namespace samebits::frontend
