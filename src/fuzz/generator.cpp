// Puts a random kernel together: specializations, memories, routines, then the body.
#include "fuzz/generator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/expressions.hpp"
#include "fuzz/statements.hpp"
#include "ir/float_environment.hpp"

namespace samebits::fuzz {
namespace {

void add_preamble(Draft& draft) {
  ir::Kernel& kernel = draft.b.kernel();
  kernel.preamble = draft.b.region({}, [&] {
    for (const Type type : draft.theme.types) draft.mention(draft.specialization(type, draft.bits(type)));
    for (std::uint32_t n = draft.random.below(4); n > 0; --n)
      if (const auto value = random_operation(draft, {ir::Kind::Exact, ir::Kind::Arithmetic})) draft.mention(*value);
    if (draft.random.percent(50)) {
      const Value less = draft.specialization(Type::I32, draft.theme.workgroup_size[0] - 1);
      kernel.workgroup_size[0] = draft.apply(Op::Add, less, 1);
    }
  });
  // A preamble has no terminator.
  kernel.preamble.instructions.pop_back();
}

void add_routine(Draft& draft, std::vector<Area> areas, std::uint32_t size) {
  ir::Kernel& kernel = draft.b.kernel();
  std::erase_if(areas, [&](const Area& area) { return kernel[area.id].space != ir::Space::Constant; });
  if (draft.random.percent(50)) areas.push_back(declare_private_area(draft));
  const auto random_types = [&](std::uint32_t most) {
    std::vector<Type> types(draft.random.between(1, most));
    std::ranges::generate(types, [&] { return draft.any_type(); });
    return types;
  };
  const Values parameters = draft.b.new_values(random_types(3));
  ir::Routine routine{.name = fmt::format("routine{}", kernel.routines.size()), .results = random_types(2)};
  draft.scope([&] {
    for (const Value parameter : parameters) draft.offer(parameter);
    routine.body =
        draft.b.region(parameters, [&] { Statements(draft, areas, nullptr).routine_body(size, routine.results); });
  });
  kernel.routines.push_back(std::move(routine));
}

}  // namespace

Case generate(std::uint64_t seed, std::uint32_t size) {
  const ir::DefaultFloatEnvironment environment;
  Case result;
  ir::Kernel& kernel = result.kernel;
  Draft draft(seed, kernel);
  Random& random = draft.random;
  kernel.name = fmt::format("seed {}, size {}", seed, size);
  kernel.denormals = random.percent(35) ? ir::Denormals::Flush : ir::Denormals::Preserve;
  std::ranges::transform(draft.theme.workgroup_size, kernel.workgroup_size.begin(),
                         [&](std::uint32_t side) { return draft.b.i32(side); });
  result.groups = draft.theme.groups;
  std::vector<Area> areas = declare_areas(draft, result.inputs);

  draft.is_pure = true;
  if (draft.theme.specializations) add_preamble(draft);
  if (draft.theme.routines)
    for (std::uint32_t n = random.between(1, 2); n > 0; --n) add_routine(draft, areas, size / 8);
  draft.is_pure = false;

  for (std::uint32_t n = random.below(std::min(size / 10 + 2, 4U)); n > 0; --n)
    areas.push_back(declare_private_area(draft));
  const Value row = global_index(draft);
  draft.mention(row);
  assign_owners(draft, areas, row);
  Output output(draft, row);
  // The first reads, the output and the last statement's overshoot take the rest.
  Statements(draft, std::move(areas), &output).kernel_body(random.between(size / 5, size * 8 / 10), row);
  result.inputs.front().bytes.resize(output.bytes());
  return result;
}

}  // namespace samebits::fuzz
