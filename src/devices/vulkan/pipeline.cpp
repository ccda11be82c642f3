// Has the driver compile a shader, and binds its buffers.
#include "devices/vulkan/pipeline.hpp"

#include <algorithm>
#include <vector>

namespace samebits::devices::vulkan {
namespace {

constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr std::string_view compiling = "compile the shader";

}  // namespace

Pipeline::Pipeline(const Gpu& gpu, const Description& description, std::string& binary) : gpu_(gpu) {
  const Loader& vk = gpu.vk;
  make_layout(description.bindings);
  const auto shader = gpu.make(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = description.spirv.size_bytes(),
                                .pCode = description.spirv.data()},
                               compiling);
  const auto cache = gpu.make(vk.vkCreatePipelineCache, vk.vkDestroyPipelineCache,
                              {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                               .initialDataSize = binary.size(),
                               .pInitialData = binary.empty() ? nullptr : binary.data()},
                              compiling);

  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = ir::subgroup_size};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = compute,
                                             .module = shader.get(),
                                             .pName = "main"},
                                   .layout = layout_.get()};
  if (description.needs_subgroups) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (gpu.hardware.has_several_subgroup_sizes) info.stage.pNext = &width;
  }
  VkPipeline pipeline = nullptr;
  check(vk.vkCreateComputePipelines(gpu.device(), cache.get(), 1, &info, nullptr, &pipeline), compiling);
  pipeline_ = gpu.own(pipeline, vk.vkDestroyPipeline);

  if (!binary.empty()) return;
  std::size_t bytes = 0;
  check(vk.vkGetPipelineCacheData(gpu.device(), cache.get(), &bytes, nullptr), compiling);
  binary.resize(bytes);
  check(vk.vkGetPipelineCacheData(gpu.device(), cache.get(), &bytes, binary.data()), compiling);
  binary.resize(bytes);
}

void Pipeline::make_layout(std::uint32_t bindings) {
  const Loader& vk = gpu_.vk;
  constexpr std::string_view action = "make the layout of a shader";
  std::vector<VkDescriptorSetLayoutBinding> slots;
  for (std::uint32_t n = 0; n < bindings; ++n) slots.push_back({n, storage, 1, compute});
  set_layout_ = gpu_.make(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                           .bindingCount = bindings,
                           .pBindings = slots.data()},
                          action);
  VkDescriptorSetLayout set_layout = set_layout_.get();
  const VkPushConstantRange range{compute, 0, 4 * push_words};
  layout_ = gpu_.make(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                       .setLayoutCount = 1,
                       .pSetLayouts = &set_layout,
                       .pushConstantRangeCount = 1,
                       .pPushConstantRanges = &range},
                      action);

  const VkDescriptorPoolSize size{storage, std::max(bindings, 1U)};
  pool_ = gpu_.make(
      vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size},
      action);
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &set_layout};
  check(vk.vkAllocateDescriptorSets(gpu_.device(), &info, &set_), action);
}

void Pipeline::bind(VkCommandBuffer commands, std::span<const Allocation* const> buffers) const {
  const Loader& vk = gpu_.vk;
  for (std::uint32_t n = 0; n < buffers.size(); ++n) {
    const VkDescriptorBufferInfo whole{buffers[n]->buffer.get(), 0, buffers[n]->bytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .dstBinding = n,
                                     .descriptorCount = 1,
                                     .descriptorType = storage,
                                     .pBufferInfo = &whole};
    vk.vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
  }
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
  vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set_, 0, nullptr);
}

void Pipeline::push(VkCommandBuffer commands, std::span<const std::uint32_t, push_words> words) const {
  gpu_.vk.vkCmdPushConstants(commands, layout_.get(), compute, 0, words.size_bytes(), words.data());
}

}  // namespace samebits::devices::vulkan
