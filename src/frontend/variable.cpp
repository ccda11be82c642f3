// Lays variables out in memory.
#include "frontend/variable.hpp"

#include <fmt/format.h>

#include <ranges>

#include "ir/limits.hpp"

namespace samebits::frontend {
namespace {

using Kind = DataType::Kind;

std::string dotted(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + "." + inner;
}

/// `field` is the nearest struct member around `type`, since that is where SPIR-V puts the layout of a matrix.
void collect_leaves(Emitter& b, const DataType& type, const Field& field, Leaf leaf, std::vector<Leaf>& leaves) {
  if (!type.fields.empty()) {
    for (const Field& inner : type.fields) {
      Leaf member = leaf;
      member.name = dotted(leaf.name, inner.name);
      member.offset += inner.offset;
      collect_leaves(b, *inner.type, inner, std::move(member), leaves);
    }
  } else if (type.is_sequence()) {
    std::uint32_t stride = type.kind == Kind::Array ? type.array_stride : ir::byte_size(type.scalar);
    if (field.matrix_stride != 0 && type.kind == (field.is_row_major ? Kind::Vector : Kind::Matrix))
      stride = field.matrix_stride;
    leaf.dimensions.push_back({&type, stride, b.i32(1)});
    collect_leaves(b, *type.element, field, std::move(leaf), leaves);
  } else if (type.kind == Kind::Scalar || type.kind == Kind::Struct) {
    leaf.type = &type;
    leaves.push_back(std::move(leaf));
  } else {
    b.refuse_feature("variable pointers, or images held in variables");
  }
}

/// A length that does not fit becomes the largest one, which specialization refuses.
Value saturating_product(Emitter& b, Value x, Value y) {
  if (b.bits(x) == 1 || b.bits(y) == 1) return b.times(x, y);
  Value product = {};
  b.in_preamble([&] {
    const Value fits = b(Op::Eq, b(Op::UMulHigh, x, y), b.i32(0));
    product = b(Op::Select, fits, b(Op::Mul, x, y), b.i32(~0U));
  });
  return product;
}

void allocate_leaf(Emitter& b, const std::string& name, ir::Space space, Leaf& leaf) {
  const std::uint32_t size = ir::byte_size(leaf.type->scalar);
  std::uint64_t limit = space == ir::Space::Workgroup ? ir::limits::workgroup_bytes : ir::limits::private_bytes;
  if (space == ir::Space::Constant) limit = std::uint64_t{ir::limits::instructions} * size;

  std::uint64_t bytes = size;
  Value scale = b.i32(1);
  for (Leaf::Dimension& dimension : std::views::reverse(leaf.dimensions)) {
    dimension.stride = static_cast<std::uint32_t>(bytes);
    dimension.scale = scale;
    const Value length = dimension.sequence->length.value_or(b.i32(~0U));
    if (b.bits(length))
      bytes *= b.default_bits(length);
    else
      scale = saturating_product(b, scale, length);
    if (bytes > limit)
      b.refuse(fmt::format("'{}' needs at least {} bytes of {} memory; the limit is {}", name, bytes, ir::name(space),
                           limit));
  }
  leaf.offset = 0;
  leaf.memory = b.array(name, space, leaf.type->scalar, saturating_product(b, scale, b.i32(bytes / size)));
}

}  // namespace

std::vector<Leaf> declared_layout(Emitter& b, const DataType& type) {
  b.spend(type.leaves);
  std::vector<Leaf> leaves;
  collect_leaves(b, type, {}, {}, leaves);
  return leaves;
}

Variable allocate(Emitter& b, const std::string& name, ir::Space space, const DataType& type) {
  Variable variable{.space = space, .leaves = declared_layout(b, type)};
  for (Leaf& leaf : variable.leaves)
    if (leaf.is_scalar()) allocate_leaf(b, dotted(name, leaf.name), space, leaf);
  return variable;
}

void clear(Emitter& b, const Variable& variable) {
  for (const Leaf& leaf : variable.leaves)
    if (leaf.is_scalar()) b.clear(leaf.memory);
}

}  // namespace samebits::frontend
