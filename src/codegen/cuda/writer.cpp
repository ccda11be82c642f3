// Lays out the text of a kernel: its header, memories, routines and entry point.
#include "codegen/cuda/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/cuda/prelude.hpp"
#include "codegen/cuda/spelling.hpp"
#include "codegen/cuda/statements.hpp"
#include "codegen/text/listing.hpp"

namespace samebits::codegen::cuda {
namespace {

using ir::MemoryId;
using ir::Op;
using ir::Space;

constexpr std::uint64_t static_shared_limit = 48 << 10;
constexpr std::uint64_t shared_alignment = 16;

constexpr std::string_view header =
    R"(// {name}, as samebits wrote it for CUDA and HIP. It gives the same bits as on every other device.
//
// Compile it as C++17 or later.
//   CUDA  Never with --use_fast_math or --ftz=true. Other flags change no result.
//   HIP   With LLVM 18 or later and -ffp-contract=off. Never with -ffast-math, -fgpu-flush-denormals-to-zero or
//         -fno-hip-fp32-correctly-rounded-divide-sqrt. Waves of 32 and of 64 both work.
//
// Launch {entry} with a block of ({threads}, 1, 1), a grid of the workgroup counts, and {dynamic} bytes of dynamic
// shared memory. Each binding is a pointer that is aligned to 16 bytes, and then its size in bytes. A writable one may
// overlap no other.

namespace samebits {{

constexpr unsigned threads = {threads};

)";

/// C++ has no array of length zero.
std::uint32_t length(const ir::Kernel& kernel, MemoryId array) {
  return std::max(kernel.number(kernel[array].length), 1U);
}

std::string declarator(const ir::Kernel& kernel, MemoryId array, ir::Type element) {
  return fmt::format("{} {}[{}]", type_name(element), memory_name(kernel, array), length(kernel, array));
}

/// Tables are in global memory: __constant__ memory serves a warp one address at a time, and holds only 64 KiB.
std::string table_text(const ir::Kernel& kernel) {
  constexpr std::size_t in_a_row = 5;
  std::string text;
  for (const MemoryId id : tables(kernel)) {
    const ir::Memory& table = kernel[id];
    const ir::Type element = bits_type(table.element);
    text += fmt::format("\nSB_DEVICE const {} = {{", declarator(kernel, id, element));
    for (std::size_t n = 0; n < table.data.size(); ++n)
      text += fmt::format("{}{},", n % in_a_row == 0 ? "\n    " : " ", literal(element, table.data[n]));
    text += "\n};\n";
  }
  return text;
}

std::string private_arrays(const ir::Kernel& kernel, const ir::Region& function) {
  std::string text;
  for (const MemoryId id : arrays(kernel, function, Space::Private))
    text += fmt::format("  {};\n", declarator(kernel, id, kernel[id].element));
  return text;
}

Source workgroup_arrays(const ir::Kernel& kernel) {
  std::string fixed;
  std::string dynamic = "  extern SB_SHARED u8 workgroup_memory[];\n";
  std::uint64_t bytes = 0;
  for (const MemoryId id : arrays(kernel, kernel.body, Space::Workgroup)) {
    const ir::Type element = kernel[id].element;
    fixed += fmt::format("  static SB_SHARED {};\n", declarator(kernel, id, element));
    dynamic += fmt::format("  {0}* const {1} = ({0}*)&workgroup_memory[{2}];\n", type_name(element),
                           memory_name(kernel, id), bytes);
    bytes += (length(kernel, id) * ir::byte_size(element) + shared_alignment - 1) / shared_alignment * shared_alignment;
  }
  if (bytes <= static_shared_limit) return {fixed};
  return {dynamic, static_cast<std::uint32_t>(bytes)};
}

std::string routine_text(const ir::Kernel& kernel, ir::RoutineId id) {
  const ir::Routine& routine = kernel[id];
  const std::string name = routine_name(kernel, id);
  std::string text = "\n";
  std::string result = name + "_results";
  if (routine.results.size() == 1) {
    result = type_name(routine.results[0]);
  } else {
    text += fmt::format("struct {} {{", result);
    for (std::size_t n = 0; n < routine.results.size(); ++n)
      text += fmt::format(" {} r{};", type_name(routine.results[n]), n);
    text += " };\n";
  }
  std::vector<std::string> parameters;
  for (const ir::Value parameter : routine.body.parameters)
    parameters.push_back(fmt::format("{} v{}", type_name(kernel.type(parameter)), parameters.size()));
  return fmt::format("{}SB_OUTLINE {} {}({}) {{\n{}{}{}}}\n", text, result, name, fmt::join(parameters, ", "),
                     private_arrays(kernel, routine.body), statements(kernel, routine.body),
                     routine.results.empty() ? "  return {};\n" : "");
}

/// Whether an invocation may see what another has written. A writable binding is then not __restrict__: that promises
/// that nothing else touches it, and NVIDIA's compiler does move its loads and stores across barriers.
bool communicates(const ir::Kernel& kernel) {
  return ir::any_instruction(kernel.body, [](const ir::Instruction& instruction) {
    constexpr std::array ordering = {Op::Barrier, Op::WorkgroupAny, Op::SubgroupBarrier, Op::Fence,
                                     Op::Atomic,  Op::Exchange,     Op::CompareExchange};
    return std::ranges::count(ordering, instruction.op) != 0;
  });
}

std::string binding_parameters(const ir::Kernel& kernel) {
  const std::string_view writable = communicates(kernel) ? "u8*" : "u8* __restrict__";
  std::vector<std::string> lines;
  for (std::uint32_t n = 0; n < kernel.memories.size() && ir::is_binding(kernel.memories[n].space); ++n) {
    const ir::Memory& memory = kernel.memories[n];
    const std::string name = memory_name(kernel, MemoryId{n});
    const std::string slot = memory.space == Space::Push
                                 ? "push constants"
                                 : fmt::format("set {}, binding {}", memory.binding.set, memory.binding.number);
    std::string line = fmt::format("\n    /* {0} */ {1} {2}, u32 {2}_bytes", slot,
                                   memory.is_writable() ? writable : "const u8* __restrict__", name);
    if (memory.space == Space::Image)
      for (const std::string_view part : shape_names) line += fmt::format(", u32 {}_{}", name, part);
    lines.push_back(std::move(line));
  }
  return fmt::to_string(fmt::join(lines, ","));
}

}  // namespace

Source write(const ir::Kernel& kernel, std::uint32_t threads) {
  std::string code = table_text(kernel);
  for (std::uint32_t n = 0; n < kernel.routines.size(); ++n) code += routine_text(kernel, ir::RoutineId{n});
  const Source shared = workgroup_arrays(kernel);
  code += fmt::format("\nSB_KERNEL {}({}) {{\n{}{}{}}}\n", entry_point, binding_parameters(kernel), shared.text,
                      private_arrays(kernel, kernel.body), statements(kernel, kernel.body));

  const std::string opening =
      fmt::format(header, fmt::arg("name", comment_text(kernel.name)), fmt::arg("entry", entry_point),
                  fmt::arg("threads", threads), fmt::arg("dynamic", shared.dynamic_shared_bytes));
  return {opening + prelude(code) + code + "\n}  // namespace samebits\n", shared.dynamic_shared_bytes};
}

}  // namespace samebits::codegen::cuda
