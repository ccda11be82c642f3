// What the printers of functions share.
#include "codegen/text/listing.hpp"

#include <algorithm>
#include <filesystem>

namespace samebits::codegen {

std::set<ir::MemoryId> arrays(const ir::Kernel& kernel, const ir::Region& function, ir::Space space) {
  std::set<ir::MemoryId> used;
  ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
    const ir::MemoryId memory = instruction.attributes.memory;
    if (ir::operation(instruction.op).has('m') && kernel[memory].space == space) used.insert(memory);
  });
  return used;
}

std::set<ir::MemoryId> tables(const ir::Kernel& kernel) {
  std::set<ir::MemoryId> used = arrays(kernel, kernel.body, ir::Space::Constant);
  for (const ir::Routine& routine : kernel.routines) used.merge(arrays(kernel, routine.body, ir::Space::Constant));
  return used;
}

void Listing::locate(ir::Location location) {
  if (location.line == 0 || location == location_) return;
  location_ = location;
  const std::filesystem::path file = kernel_.source(location).file;
  line("// {}:{}", comment_text(file.filename().string()), location.line);
}

std::string Listing::name(ir::Value value) {
  if (const auto bits = kernel_.constant_bits(value)) return literal_(type(value), *bits);
  return fmt::format("v{}", numbers_.try_emplace(value, numbers_.size()).first->second);
}

std::vector<std::string> Listing::names(std::span<const ir::Value> values) {
  std::vector<std::string> all;
  for (const ir::Value value : values) all.push_back(name(value));
  return all;
}

std::string Listing::keep(std::string_view expression) {
  std::string temporary = fmt::format("t{}", temporary_count_++);
  line("{} {} = {};", inferred_, temporary, expression);
  return temporary;
}

void Listing::assign(const ir::Values& targets, const ir::Values& sources) {
  std::vector<std::string> values = names(sources);
  for (std::size_t n = 0; n < sources.size(); ++n)
    if (std::ranges::count(std::span(targets).first(n), sources[n]) != 0) values[n] = keep(values[n]);
  for (std::size_t n = 0; n < sources.size(); ++n)
    if (targets[n] != sources[n]) line("{} = {};", name(targets[n]), values[n]);
}

}  // namespace samebits::codegen
