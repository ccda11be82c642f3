// A compiled shader, and its dispatch.
#include "devices/webgpu/pipeline.hpp"

#include <algorithm>
#include <chrono>

#include "codegen/wgsl/writer.hpp"
#include "devices/cut_loops.hpp"
#include "devices/webgpu/memory.hpp"

namespace samebits::devices::webgpu {
namespace {

namespace wgsl = codegen::wgsl;

std::vector<LayoutEntry> layout_of(const ir::Kernel& kernel, bool has_tables, const Hardware& hardware) {
  std::vector<LayoutEntry> entries;
  const auto add = [&](BindingType type) {
    entries.push_back({.binding = static_cast<std::uint32_t>(entries.size()), .type = type});
  };
  for (const ir::Memory& memory : kernel.memories)
    if (ir::is_binding(memory.space)) add(memory.is_writable() ? BindingType::Storage : BindingType::ReadOnlyStorage);
  if (has_tables) add(BindingType::ReadOnlyStorage);
  if (hardware.cuts_loops_short) add(BindingType::Storage);
  add(hardware.avoids_uniforms ? BindingType::ReadOnlyStorage : BindingType::Uniform);
  return entries;
}

class ComputePipeline final : public Program {
 public:
  ComputePipeline(const Gpu& gpu, const ir::Kernel& kernel, std::string_view text, std::string_view tables)
      : gpu_(gpu) {
    if (!tables.empty()) {
      tables_ = allocate(gpu, tables.size());
      tables_->write(0, std::as_bytes(std::span(tables)));
      table_bytes_ = tables.size();
    }
    const Api& api = gpu.api;
    const Gpu::Turn turn(gpu, "compile " + kernel.name);
    const std::vector<LayoutEntry> entries = layout_of(kernel, !tables.empty(), gpu.hardware);
    group_layout_ = turn.create(api.create_group_layout,
                                ListDescriptor<LayoutEntry>{.count = entries.size(), .items = entries.data()});
    BindGroupLayout* const groups = group_layout_.get();
    const auto layout =
        turn.create(api.create_pipeline_layout, ListDescriptor<BindGroupLayout*>{.count = 1, .items = &groups});
    const WgslSource source{.code = text};
    const auto module = turn.create(api.create_module, Head{.next = &source.chain});
    pipeline_ = turn.create(
        api.create_pipeline,
        PipelineDescriptor{.layout = layout.get(), .module = module.get(), .entry_point = wgsl::device_entry});
  }

  [[nodiscard]] double dispatch(const ir::Groups& groups, std::span<const ir::Argument> arguments) const override {
    std::vector<ir::Argument> all(arguments.begin(), arguments.end());
    if (tables_) all.push_back({tables_->address(), table_bytes_});
    if (!gpu_.hardware.cuts_loops_short) return launch(groups, all);
    std::array<std::uint32_t, 2> report = {};
    const std::unique_ptr<Memory> memory = allocate(gpu_, sizeof report);
    all.push_back({memory->address(), sizeof report});
    const double seconds = launch(groups, all);
    memory->read(0, std::as_writable_bytes(std::span(report)));
    if (report[0] != 0) throw loops_were_cut(gpu_.hardware.info.name);
    return seconds;
  }

 private:
  [[nodiscard]] double launch(const ir::Groups& groups, std::span<const ir::Argument> arguments) const {
    const Api& api = gpu_.api;
    const Gpu::Turn turn(gpu_, "run a kernel");

    std::vector<wgsl::BindingShape> shapes(std::max<std::size_t>(arguments.size(), 1));
    std::vector<GroupEntry> entries;
    const auto bind = [&](Buffer* buffer, std::uint64_t bytes) {
      entries.push_back({.binding = static_cast<std::uint32_t>(entries.size()), .buffer = buffer, .bytes = bytes});
    };
    for (const ir::Argument& argument : arguments) {
      shapes[entries.size()] = {argument.image_shape, argument.bytes};
      bind(buffer_at(argument.data), padded(argument.bytes));
    }
    const std::uint64_t uniform_bytes = sizeof(wgsl::Dispatch) + std::span(shapes).size_bytes();
    const auto role = gpu_.hardware.avoids_uniforms ? usage::storage : usage::uniform;
    const auto uniforms =
        turn.create(api.create_buffer, BufferDescriptor{.usage = role | usage::copy_target, .bytes = uniform_bytes});
    turn.write(uniforms.get(), sizeof(wgsl::Dispatch), std::as_bytes(std::span(shapes)));
    bind(uniforms.get(), uniform_bytes);
    const auto group =
        turn.create(api.create_group,
                    GroupDescriptor{.layout = group_layout_.get(), .count = entries.size(), .entries = entries.data()});

    // WebGPU promises 65,535 workgroups along each axis, which is all that y and z may have.
    const std::uint32_t most = gpu_.hardware.limits.groups_per_dimension;
    const auto start = std::chrono::steady_clock::now();
    for (std::uint64_t first = 0; first < groups[0]; first += most) {
      const wgsl::Dispatch part{.first_group = {static_cast<std::uint32_t>(first)}, .group_count = groups};
      turn.write(uniforms.get(), 0, std::as_bytes(std::span(&part, 1)));
      turn.run([&](Encoder* encoder) {
        const Handle<Pass> pass = api.begin_pass(encoder, nullptr);
        api.set_pipeline(pass.get(), pipeline_.get());
        api.set_group(pass.get(), 0, group.get(), 0, nullptr);
        api.dispatch(pass.get(), std::min(groups[0] - part.first_group[0], most), groups[1], groups[2]);
        api.end_pass(pass.get());
      });
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const Gpu& gpu_;
  std::unique_ptr<Memory> tables_;
  std::uint32_t table_bytes_ = 0;
  Handle<BindGroupLayout> group_layout_{nullptr, nullptr};
  Handle<Pipeline> pipeline_{nullptr, nullptr};
};

void redirect_loads(ir::Region& region, ir::MemoryId from, ir::MemoryId to, std::uint32_t offset) {
  for (ir::Instruction& instruction : region.instructions) {
    for (ir::Region& inner : instruction.regions) redirect_loads(inner, from, to, offset);
    if (instruction.op != ir::Op::Load || instruction.attributes.memory != from) continue;
    instruction.attributes.memory = to;
    instruction.attributes.offset += offset;
  }
}

}  // namespace

std::string move_tables_to_binding(ir::Kernel& kernel) {
  constexpr std::size_t longest_in_code = 16;
  const auto binding = static_cast<ir::MemoryId>(kernel.memories.size());
  std::string bytes;
  for (std::uint32_t n = 0; n < kernel.memories.size(); ++n) {
    const ir::Memory& table = kernel.memories[n];
    if (table.element != ir::Type::I32 || table.data.size() <= longest_in_code) continue;
    for (ir::Routine& routine : kernel.routines) redirect_loads(routine.body, ir::MemoryId{n}, binding, bytes.size());
    redirect_loads(kernel.body, ir::MemoryId{n}, binding, bytes.size());
    for (const ir::Bits& word : table.data) bytes.append(reinterpret_cast<const char*>(&word), 4);
  }
  if (!bytes.empty()) kernel.add({.name = "tables", .space = ir::Space::Storage});
  return bytes;
}

/// The first word of the report is the flag, and the second stays zero.
ir::Kernel with_loops_watched(ir::Kernel kernel) {
  const ir::MemoryId report =
      kernel.add({.name = "report", .space = ir::Space::Storage, .binding = {.writable = true}});
  kernel.body.instructions.pop_back();
  ir::Builder b(kernel, kernel.body);
  const auto word = [&](std::uint32_t n) { return b.element(report, ir::Type::I32, b.i32(n)); };
  watch_loops(b, b.load(ir::Type::I32, word(1)), word(0));
  b.yield();
  return kernel;
}

std::unique_ptr<Program> create_pipeline(const Gpu& gpu, const ir::Kernel& kernel, std::string_view text,
                                         std::string_view tables) {
  return std::make_unique<ComputePipeline>(gpu, kernel, text, tables);
}

}  // namespace samebits::devices::webgpu
