// Imports the functions of a library as routines.
#include <algorithm>

#include "frontend/control_flow.hpp"
#include "frontend/spill.hpp"
#include "frontend/spirv.hpp"

namespace samebits::frontend {
namespace {

/// glslang appends the types of the parameters: "sb_sin(f1;".
std::string plain_name(const Module& module, Id function) {
  const std::string name = module.name(function);
  return name.substr(0, name.find('('));
}

void import_routine(Importer& in, const Function& function) {
  Emitter& b = in.b;
  ir::Kernel& kernel = b.kernel();
  const std::size_t first_memory = kernel.memories.size();
  const std::string name = plain_name(in.module, function.id());
  const auto scalar_type = [&](Id id) -> const DataType& {
    const DataType& type = in.type(id).kind == DataType::Kind::Pointer ? *in.type(id).element : in.type(id);
    if (type.kind != DataType::Kind::Scalar) b.refuse("the routine '" + name + "' must take scalars and return one");
    return type;
  };

  ir::Routine routine{.name = name, .results = scalar_type(function.header->type).scalars};
  Values parameters;
  for (const Instruction& parameter : function.parameters)
    parameters.push_back(kernel.new_value(scalar_type(parameter.type).scalar));
  in.large_locals.clear();
  routine.body = b.region(parameters, [&] {
    std::vector<Object> arguments;
    for (const Instruction& parameter : function.parameters) {
      Object argument = Values{parameters[arguments.size()]};
      if (in.type(parameter.type).kind == DataType::Kind::Pointer) {
        const Place variable = temporary(b, in.module.name(parameter.result), scalar_type(parameter.type));
        store(b, variable, argument);
        argument = variable;
      }
      arguments.push_back(std::move(argument));
    }
    b.yield(std::get<Values>(inline_function(in, function, arguments)));
  });
  spill_escaping_values(kernel, routine.body);

  // A routine is pure: it starts by clearing all its private memory.
  std::vector<ir::Instruction> clears = b.capture([&] {
    for (auto i = static_cast<std::uint32_t>(first_memory); i < kernel.memories.size(); ++i)
      if (kernel.memories[i].space == ir::Space::Private) b.clear(ir::MemoryId{i});
  });
  routine.body.instructions.insert(routine.body.instructions.begin(), clears.begin(), clears.end());
  kernel.routines.push_back(std::move(routine));
}

ir::Kernel import_library(Words words, const std::function<bool(const std::string&)>& is_wanted) {
  const Module module(words, "routines");
  ir::Kernel kernel;
  kernel.name = "routines";
  Importer in(module, kernel);
  kernel.workgroup_size.fill(in.b.i32(1));
  in.b.yield();
  for (const Instruction& global : module.globals)
    if (global.op == spv::Op::OpVariable) in.withhold(global.result, "global variables in a library of routines");

  for (const auto& [id, function] : module.functions) {
    if (!is_wanted(plain_name(module, id))) continue;
    for (const Function* callee : reachable_functions(in, id)) {
      if (!plain_name(module, callee->id()).starts_with("outlined_") || in.routines.contains(callee->id())) continue;
      import_routine(in, *callee);
      in.routines[callee->id()] = ir::RoutineId{static_cast<std::uint32_t>(kernel.routines.size() - 1)};
    }
    import_routine(in, function);
  }
  return kernel;
}

}  // namespace

ir::Kernel import_routines(Words words) {
  return import_library(words, [](const std::string& name) { return name.starts_with("sb_"); });
}

ir::Kernel import_routines(Words words, std::span<const std::string> names) {
  ir::Kernel library =
      import_library(words, [&](const std::string& name) { return std::ranges::count(names, name) != 0; });
  for (const std::string& name : names)
    if (std::ranges::count(library.routines, name, &ir::Routine::name) == 0)
      throw Error(ErrorKind::BadInput, "the library has no routine '" + name + "'");
  return library;
}

}  // namespace samebits::frontend
