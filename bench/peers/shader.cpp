// The peer of `vulkan`: runs the original shader as the same driver compiles it, and times it as we time ourselves.
#include "devices/vulkan/pipeline.hpp"
#include "frontend/glsl.hpp"
#include "serve.hpp"

namespace samebits::cli::bench {
namespace {

using namespace devices::vulkan;

struct PlainVulkan {
  explicit PlainVulkan(const std::string& index) : gpu(find_hardware(std::stoul(index))) {}

  [[nodiscard]] static std::string description() { return "the original shader, on the same driver"; }

  Gpu gpu;
  Allocator allocator{gpu};
};

class Job {
 public:
  Job(const PlainVulkan& vulkan, const std::string& glsl, const Workload& workload)
      : gpu_(vulkan.gpu),
        pipeline_(gpu_, {.spirv = frontend::compile_glsl(glsl, "kernel.comp").words, .bindings = 2}, binary_),
        groups_(workload.groups),
        input_(vulkan.allocator.allocate(workload.input_bytes)),
        output_(vulkan.allocator.allocate(workload.output_bytes)) {
    upload_input(*input_, workload.input_bytes);
  }

  double dispatch() {
    output_->zero();
    const std::array buffers = {&Allocator::allocation_at(input_->address()),
                                &Allocator::allocation_at(output_->address())};
    return gpu_.time("run the shader", [&](VkCommandBuffer commands) {
      pipeline_.bind(commands, buffers);
      gpu_.vk.vkCmdDispatch(commands, groups_[0], groups_[1], groups_[2]);
    });
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const { output_->read(offset, bytes); }

 private:
  const Gpu& gpu_;
  std::string binary_;
  Pipeline pipeline_;
  ir::Groups groups_;
  std::unique_ptr<devices::Memory> input_;
  std::unique_ptr<devices::Memory> output_;
};

}  // namespace
}  // namespace samebits::cli::bench

int main() {
  using namespace samebits::cli::bench;
  serve<PlainVulkan, Job>();
}
