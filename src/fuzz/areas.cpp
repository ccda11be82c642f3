// The memories of a random kernel, each with the rule that keeps its accesses free of races.
#include "fuzz/areas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/expressions.hpp"

namespace samebits::fuzz {
namespace {

using ir::Space;

std::string next_name(const Draft& draft, std::string_view stem) {
  return fmt::format("{}{}", stem, draft.b.kernel().memories.size());
}

/// A constant, or a specialization with that default.
Value length(Draft& draft, std::uint32_t number) {
  const bool is_open = draft.theme.specializations && draft.random.percent(50);
  return is_open ? draft.specialization(Type::I32, number) : draft.b.i32(number);
}

class Declarer {
 public:
  Declarer(Draft& draft, std::vector<Input>& inputs) : draft_(draft), random_(draft.random), inputs_(inputs) {}

  std::vector<Area> declare() && {
    const Theme& theme = draft_.theme;
    bind("output", Space::Storage, {.rule = Rule::Owned});
    areas_.clear();
    for (const Type type : theme.types) input(type);
    if (random_.percent(10)) image();
    for (std::uint32_t n = random_.one_of({0, 1, 1, 2}); n > 0; --n) {
      Area area = cells(random_.one_of(theme.types), theme.all_invocations());
      area.bytes = cut_short(area.bytes);
      bind("state", Space::Storage, area);
    }
    if (theme.atomics) {
      const Type type = random_.one_of({Type::I32, Type::I32, Type::I64});
      bind("totals", Space::Storage,
           {.rule = Rule::Accumulating,
            .type = type,
            .bytes = random_.between(1, 20) * byte_size(type),
            .combine = random_combine(random_, Op::Atomic, type)});
    }
    if (random_.percent(30))
      bind("push", Space::Push, {.type = random_.one_of(theme.types), .bytes = 8 * random_.between(1, 8)});

    if (random_.percent(25)) table();
    if (theme.barriers || random_.percent(theme.subgroups ? 50 : 10))
      for (std::uint32_t n = random_.one_of({1, 1, 2}); n > 0; --n) workgroup_array();
    return std::move(areas_);
  }

 private:
  /// A buffer may end in the middle of a vector, or of a scalar.
  std::uint32_t cut_short(std::uint32_t bytes) {
    if (random_.percent(60)) return bytes;
    return bytes - random_.below(1 + (random_.percent(70) ? std::min(bytes, 40U) : bytes / 2));
  }

  Area cells(Type type, std::uint32_t owners) {
    Area area{.rule = Rule::Owned, .type = type, .owners = owners, .planes = random_.one_of({1U, 1U, 1U, 2U, 3U})};
    area.cell_bytes = byte_size(type) * random_.one_of({1, 1, 1, 2, 3, 4});
    area.bytes = area.owners * area.planes * area.cell_bytes;
    return area;
  }

  void bind(std::string_view stem, Space space, Area area) {
    ir::Binding binding{.writable = area.rule != Rule::ReadOnly};
    if (space == Space::Push) {
      binding.fixed_bytes = area.bytes;
    } else {
      binding.number = static_cast<std::uint32_t>(inputs_.size());
    }
    area.id = draft_.b.kernel().add({.name = next_name(draft_, stem), .space = space, .binding = binding});
    areas_.push_back(area);
    std::vector<std::byte>& bytes = inputs_.emplace_back().bytes;
    while (bytes.size() < area.bytes) {
      const ir::Bits bits = draft_.bits(area.type);
      for (unsigned byte = 0; byte < byte_size(area.type); ++byte)
        bytes.push_back(static_cast<std::byte>(bits >> 8 * byte));
    }
    bytes.resize(area.bytes);
  }

  void input(Type type) {
    const std::uint32_t count = random_.percent(3) ? 0 : (draft_.theme.all_invocations() + 8) * random_.between(1, 4);
    const Space space = random_.percent(20) ? Space::Uniform : Space::Storage;
    bind("input", space, {.type = type, .bytes = cut_short(count * byte_size(type))});
  }

  void image() {
    const std::uint32_t format = random_.below(ir::texel_formats.size());
    const std::array shape = {random_.between(1, 20), random_.between(1, 9), random_.between(1, 2), format};
    const ir::TexelFormat& texel = ir::texel_formats[format];
    bind("image", Space::Image, {.type = texel.type, .bytes = shape[0] * shape[1] * shape[2] * texel.bytes()});
    draft_.b.kernel().memories.back().binding.formats = {format};
    inputs_.back().image_shape = shape;
  }

  void table() {
    const Type type = draft_.any_type();
    const std::uint32_t count = random_.one_of({1, 2, 4, 5, 8, 16, 17, 32, 40});
    const ir::MemoryId id = draft_.b.array(next_name(draft_, "table"), Space::Constant, type, draft_.b.i32(count));
    std::generate_n(std::back_inserter(draft_.b.kernel().memories.back().data), count,
                    [&] { return draft_.bits(type); });
    areas_.push_back({.id = id, .type = type, .bytes = count * byte_size(type)});
  }

  void workgroup_array() {
    const Type type = draft_.any_type();
    Area area = cells(type, draft_.theme.invocations());
    const Value count = length(draft_, cut_short(area.bytes) / byte_size(type));
    area.id = draft_.b.array(next_name(draft_, "shared"), Space::Workgroup, type, count);
    areas_.push_back(area);
  }

  Draft& draft_;
  Random& random_;
  std::vector<Input>& inputs_;
  std::vector<Area> areas_;
};

/// The place of a point in a box, where the first axis of `order` runs fastest.
Value flattened(Draft& draft, std::array<std::uint32_t, 3> order, const std::array<std::uint32_t, 3>& extent,
                const std::function<Value(std::uint32_t axis)>& coordinate) {
  Value place = coordinate(order[0]);
  std::uint32_t step = extent[order[0]];
  for (const std::uint32_t axis : {order[1], order[2]}) {
    if (extent[axis] > 1) place = draft.apply(Op::Add, {draft.apply(Op::Mul, coordinate(axis), step), place});
    step *= extent[axis];
  }
  return place;
}

/// Some permutation of the local indices.
Value local_owner(Draft& draft) {
  const auto local_id = [&](std::uint32_t axis) { return draft.query(Op::LocalId, axis); };
  switch (draft.random.below(8)) {
    case 0: return draft.apply(Op::Sub, {draft.b.i32(draft.theme.invocations() - 1), draft.query(Op::LocalIndex)});
    case 1: return flattened(draft, {1, 0, 2}, draft.theme.workgroup_size, local_id);
    case 2:
    case 3: return flattened(draft, {0, 1, 2}, draft.theme.workgroup_size, local_id);
    default: return draft.query(Op::LocalIndex);
  }
}

/// As the pixels of an image: each row of a workgroup is contiguous, and its rows are far apart.
Value pixel_owner(Draft& draft) {
  const Theme& theme = draft.theme;
  std::array<std::uint32_t, 3> extent = {};
  std::ranges::transform(theme.workgroup_size, theme.groups, extent.begin(), std::multiplies());
  return flattened(draft, {0, 1, 2}, extent, [&](std::uint32_t axis) {
    const Value start = draft.apply(Op::Mul, draft.query(Op::GroupId, axis), theme.workgroup_size[axis]);
    return draft.apply(Op::Add, {start, draft.query(Op::LocalId, axis)});
  });
}

}  // namespace

std::vector<Area> declare_areas(Draft& draft, std::vector<Input>& inputs) { return Declarer(draft, inputs).declare(); }

Area declare_private_area(Draft& draft) {
  const Type type = draft.any_type();
  const std::uint32_t count = draft.random.percent(55) ? 1 : draft.random.one_of({0, 2, 3, 4, 4, 5, 8, 16, 17, 40});
  const Value size = length(draft, count);
  const ir::MemoryId id = draft.b.array(next_name(draft, "local"), Space::Private, type, size);
  return {.id = id, .rule = Rule::Private, .type = type, .bytes = count * byte_size(type)};
}

Value global_index(Draft& draft) {
  const Value group = flattened(draft, {0, 1, 2}, draft.theme.groups,
                                [&](std::uint32_t axis) { return draft.query(Op::GroupId, axis); });
  return draft.apply(Op::Add, {draft.apply(Op::Mul, group, draft.theme.invocations()), draft.query(Op::LocalIndex)});
}

void assign_owners(Draft& draft, std::vector<Area>& areas, Value global_index) {
  for (Area& area : areas) {
    if (area.rule != Rule::Owned) continue;
    if (draft.b.kernel()[area.id].space == Space::Workgroup) {
      area.first_owner = draft.b.i32(0);
      area.owner = local_owner(draft);
    } else if (draft.random.percent(draft.theme.workgroup_size[1] > 1 ? 50 : 10)) {
      area.owner = pixel_owner(draft);
    } else if (draft.random.percent(50)) {
      area.owner = global_index;
    } else {
      area.first_owner = draft.apply(Op::Sub, {global_index, draft.query(Op::LocalIndex)});
      area.owner = draft.apply(Op::Add, {*area.first_owner, local_owner(draft)});
    }
  }
}

}  // namespace samebits::fuzz
