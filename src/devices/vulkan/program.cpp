// Compiles a kernel by way of the cache, and dispatches it in as many parts as the device needs.
#include "devices/vulkan/program.hpp"

#include <algorithm>

#include "devices/cache/record.hpp"
#include "devices/cut_loops.hpp"
#include "devices/vulkan/hosting.hpp"
#include "devices/vulkan/pipeline.hpp"
#include "frontend/spirv.hpp"
#include "ir/text.hpp"
#include "ir/usage.hpp"
#include "passes/lower.hpp"

namespace samebits::devices::vulkan {
namespace {

/// The version of the interface in hosting.hpp.
constexpr std::uint32_t host_layout = 1;

template <typename T>
std::string_view to_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> from_bytes(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
  return values;
}

/// What the cache keeps.
struct Shader {
  std::vector<std::uint32_t> spirv;
  Interface interface;
  bool needs_subgroups = false;
  std::string binary = {};

  [[nodiscard]] std::uint32_t bindings() const {
    return interface.arguments.size() + (interface.annex.empty() ? 0 : 1);
  }

  [[nodiscard]] std::string record() const {
    return pack({to_bytes(spirv), to_bytes(interface.arguments), to_bytes(interface.facts), to_bytes(interface.annex),
                 needs_subgroups ? "subgroups" : "", binary});
  }

  static Shader from_record(std::string_view record) {
    const std::vector<std::string_view> fields = unpack(record);
    return {from_bytes<std::uint32_t>(fields.at(0)),
            {from_bytes<std::uint32_t>(fields.at(1)), from_bytes<Fact>(fields.at(2)),
             from_bytes<std::uint32_t>(fields.at(3))},
            !fields.at(4).empty(),
            std::string(fields.at(5))};
  }
};

Shader build(const ir::Kernel& kernel, const Hardware& hardware, passes::Profile profile) {
  const VkPhysicalDeviceLimits& limits = hardware.limits;
  profile.workgroup_bytes = limits.maxComputeSharedMemorySize;
  const std::uint32_t most_invocations =
      std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
  hardware.check_limit("invocations in a workgroup", kernel.invocations(), most_invocations);
  const passes::Lowered lowered = passes::lower(kernel, frontend::builtin_routine, profile);
  hardware.check_limit("bytes of workgroup memory", workgroup_bytes(lowered.kernel), limits.maxComputeSharedMemorySize);

  Hosted hosted = host(lowered.kernel, hardware);
  const codegen::spirv::Options options{.is_hosted = true,
                                        .has_real_calls = hardware.has_real_calls,
                                        .may_be_llvmpipe = hardware.cuts_loops_short,
                                        .f32 = hardware.f32_controls,
                                        .f64 = hardware.f64_controls};
  Shader shader{codegen::spirv::write(hosted.kernel, options), std::move(hosted.interface), lowered.gang_lanes != 0};
  hardware.check_limit("bindings", shader.bindings(),
                       std::min({limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers,
                                 limits.maxPerStageResources}));
  return shader;
}

class VulkanProgram final : public Program {
 public:
  /// Fills in the shader's binary, if it has none.
  VulkanProgram(const Gpu& gpu, const Allocator& allocator, Shader& shader)
      : gpu_(gpu),
        interface_(shader.interface),
        pipeline_(gpu, {shader.spirv, shader.bindings(), shader.needs_subgroups}, shader.binary) {
    if (interface_.annex.empty()) return;
    annex_ = allocator.allocate(4 * (interface_.annex.size() + interface_.facts.size()));
    annex_->write(0, std::as_bytes(std::span(interface_.annex)));
  }

  [[nodiscard]] double dispatch(const ir::Groups& groups, std::span<const ir::Argument> arguments) const override {
    std::vector<const Allocation*> buffers;
    for (const std::uint32_t n : interface_.arguments) buffers.push_back(&Allocator::allocation_at(arguments[n].data));
    if (annex_) buffers.push_back(&Allocator::allocation_at(annex_->address()));
    for (const Allocation* buffer : buffers)
      gpu_.hardware.check_limit("bytes in one binding", buffer->bytes, gpu_.hardware.limits.maxStorageBufferRange);

    const std::scoped_lock lock(annex_mutex_);
    std::vector<std::uint32_t> words = facts(groups, arguments);
    if (words.size() > push_words)
      annex_->write(4 * interface_.annex.size(), std::as_bytes(std::span(words).subspan(push_words)));
    const double seconds = gpu_.time("run the kernel", [&](VkCommandBuffer commands) {
      pipeline_.bind(commands, buffers);
      // Vulkan promises that y and z fit.
      for (std::uint32_t first = 0, count = 0; first < groups[0]; first += count) {
        count = std::min(groups[0] - first, gpu_.hardware.limits.maxComputeWorkGroupCount[0]);
        if (first != 0) gpu_.wait_for_earlier(commands);
        words[first_group_word] = first;
        pipeline_.push(commands, std::span(words).first<push_words>());
        gpu_.vk.vkCmdDispatch(commands, count, groups[1], groups[2]);
      }
    });
    if (annex_ && gpu_.hardware.cuts_loops_short) check_loops();
    return seconds;
  }

 private:
  /// At least as many as fill the push constants.
  [[nodiscard]] std::vector<std::uint32_t> facts(const ir::Groups& groups,
                                                 std::span<const ir::Argument> arguments) const {
    std::vector<std::uint32_t> words;
    for (const auto& [kind, argument, axis] : interface_.facts) {
      switch (kind) {
        case Fact::Kind::Zero:
        case Fact::Kind::FirstGroup: words.push_back(0); break;
        case Fact::Kind::GroupCount: words.push_back(groups[axis]); break;
        case Fact::Kind::Size: words.push_back(arguments[argument].bytes); break;
        case Fact::Kind::ImageShape: words.push_back(arguments[argument].image_shape[axis]); break;
      }
    }
    words.resize(std::max<std::size_t>(words.size(), push_words));
    return words;
  }

  void check_loops() const {
    std::array<std::uint32_t, 1> was_cut = {};
    annex_->read(0, std::as_writable_bytes(std::span(was_cut)));
    if (was_cut[0] == 0) return;
    annex_->write(0, std::as_bytes(std::span(interface_.annex).first(1)));
    throw loops_were_cut(gpu_.hardware.info.name);
  }

  const Gpu& gpu_;
  Interface interface_;
  Pipeline pipeline_;
  std::unique_ptr<Memory> annex_;
  mutable std::mutex annex_mutex_;
};

}  // namespace

std::uint64_t workgroup_bytes(const ir::Kernel& kernel) {
  const bool votes = any_instruction(kernel.body, [](const auto& each) { return each.op == ir::Op::WorkgroupAny; });
  std::uint64_t bytes = votes ? codegen::spirv::vote_bytes : 0;
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(kernel);
  for (std::size_t n = 0; n < uses.size(); ++n) {
    const ir::Memory& array = kernel.memories[n];
    if (array.space != ir::Space::Workgroup || !uses[n].used) continue;
    const std::uint64_t element = ir::byte_size(array.element);
    bytes = (bytes + element - 1) / element * element + std::max(kernel.bytes(array), element);
  }
  return bytes;
}

std::unique_ptr<Program> make_program(const Gpu& gpu, const Allocator& allocator, const ir::Kernel& kernel,
                                      const passes::Profile& profile, const Cache& cache) {
  const std::string features = to_string(profile);
  const std::string text = ir::print(kernel);
  const Cache::Key key = {gpu.hardware.identity, features, text};
  const std::optional<std::string> kept = cache.load(key);
  Shader shader = kept ? Shader::from_record(*kept) : build(kernel, gpu.hardware, profile);
  auto program = std::make_unique<VulkanProgram>(gpu, allocator, shader);
  if (!kept) cache.store(key, shader.record());
  return program;
}

Code generate_code(const ir::Kernel& kernel, const Hardware& hardware, const passes::Profile& profile) {
  const Shader shader = build(kernel, hardware, profile);
  // The record also holds the constant arrays, which reach the shader through a buffer.
  return {"vulkan", shader.record(), {}, host_layout};
}

}  // namespace samebits::devices::vulkan
