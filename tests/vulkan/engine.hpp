// Loads a shader as a game's engine would: with a layout made from the original shader, and no help from samebits.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <map>

#include "devices/vulkan/buffer.hpp"
#include "fuzz/generator.hpp"

namespace samebits::fixtures {

class Engine {
 public:
  using Constants = std::map<std::uint32_t, ir::Bits>;

  explicit Engine(devices::vulkan::Hardware hardware) : gpu_(std::move(hardware)) {}

  [[nodiscard]] const devices::vulkan::Hardware& hardware() const { return gpu_.hardware; }

  [[nodiscard]] bool can_store(std::uint32_t format) const {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(gpu_.hardware.handle, formats.at(format), &properties);
    return (properties.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0;
  }

  /// Every binding after the dispatch. The constants are of 32 bits.
  std::vector<fuzz::Input> run(const std::string& spirv, const fuzz::Case& job, const Constants& constants = {}) {
    kept_.clear();
    std::vector<Resource> resources;
    for (std::size_t n = 0; n < job.inputs.size(); ++n)
      resources.push_back(upload(job.kernel.memories[n], job.inputs[n]));
    const Layout layout = make_layout(resources);
    VkPipeline pipeline = make_pipeline(spirv, job.kernel.entry, layout.handle, constants);
    gpu_.run("dispatch", [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.handle, 0, layout.sets.size(),
                              layout.sets.data(), 0, nullptr);
      if (const auto [stages, offset, size] = layout.push; size != 0)
        vkCmdPushConstants(commands, layout.handle, stages, offset, size, &job.inputs.back().bytes[offset]);
      vkCmdDispatch(commands, job.groups[0], job.groups[1], job.groups[2]);
    });

    std::vector<fuzz::Input> after = job.inputs;
    for (std::size_t n = 0; n < after.size(); ++n) {
      const Resource& resource = resources[n];
      if (!resource.memory->is_writable()) continue;
      if (resource.image != nullptr)
        gpu_.run("read an image", [&](VkCommandBuffer commands) {
          vkCmdCopyImageToBuffer(commands, resource.image, general, resource.range.buffer, 1, &resource.region);
        });
      resource.bytes->read(0, after[n].bytes);
    }
    return after;
  }

 private:
  static constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
  static constexpr VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
  // clang-format off
  static constexpr std::array formats = {
      VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32_SFLOAT,
      VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16_SFLOAT,
      VK_FORMAT_R16G16B16A16_UNORM,  VK_FORMAT_R16G16_UNORM,  VK_FORMAT_R16_UNORM,
      VK_FORMAT_R8G8B8A8_UNORM,      VK_FORMAT_R8G8_UNORM,    VK_FORMAT_R8_UNORM,
      VK_FORMAT_R16G16B16A16_SNORM,  VK_FORMAT_R16G16_SNORM,  VK_FORMAT_R16_SNORM,
      VK_FORMAT_R8G8B8A8_SNORM,      VK_FORMAT_R8G8_SNORM,    VK_FORMAT_R8_SNORM,
      VK_FORMAT_R32G32B32A32_UINT,   VK_FORMAT_R32G32_UINT,   VK_FORMAT_R32_UINT,
      VK_FORMAT_R16G16B16A16_UINT,   VK_FORMAT_R16G16_UINT,   VK_FORMAT_R16_UINT,
      VK_FORMAT_R8G8B8A8_UINT,       VK_FORMAT_R8G8_UINT,     VK_FORMAT_R8_UINT,
      VK_FORMAT_R32G32B32A32_SINT,   VK_FORMAT_R32G32_SINT,   VK_FORMAT_R32_SINT,
      VK_FORMAT_R16G16B16A16_SINT,   VK_FORMAT_R16G16_SINT,   VK_FORMAT_R16_SINT,
      VK_FORMAT_R8G8B8A8_SINT,       VK_FORMAT_R8G8_SINT,     VK_FORMAT_R8_SINT};
  // clang-format on

  struct Resource {
    const ir::Memory* memory;
    std::unique_ptr<devices::Memory> bytes;
    VkDescriptorBufferInfo range = {};
    VkImage image = nullptr;
    VkDescriptorImageInfo view = {};
    VkBufferImageCopy region = {};

    [[nodiscard]] VkDescriptorType type() const {
      if (image != nullptr) return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
      return memory->space == ir::Space::Uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                 : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    }
  };

  struct Layout {
    VkPipelineLayout handle = nullptr;
    std::vector<VkDescriptorSet> sets;
    VkPushConstantRange push = {compute, 0, 0};
  };

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), auto destroy,
              const std::type_identity_t<Info>& info) {
    return static_cast<Handle>(kept_.emplace_back(gpu_.make(create, destroy, info, "make an object")).get());
  }

  Resource upload(const ir::Memory& memory, const fuzz::Input& input) {
    Resource resource{&memory, allocator_.allocate(input.bytes.size())};
    resource.bytes->write(0, input.bytes);
    resource.range = {devices::vulkan::Allocator::allocation_at(resource.bytes->address()).buffer.get(), 0,
                      input.bytes.size()};
    if (memory.space == ir::Space::Image) make_image(resource, input.image_shape);
    return resource;
  }

  void make_image(Resource& resource, const std::array<std::uint32_t, 4>& shape) {
    using enum ir::ImageKind;
    const ir::ImageKind kind = resource.memory->binding.image_kind;
    const VkImageViewType view = std::map<ir::ImageKind, VkImageViewType>{{Line, VK_IMAGE_VIEW_TYPE_1D},
                                                                          {Plane, VK_IMAGE_VIEW_TYPE_2D},
                                                                          {Volume, VK_IMAGE_VIEW_TYPE_3D},
                                                                          {Cube, VK_IMAGE_VIEW_TYPE_CUBE},
                                                                          {PlaneArray, VK_IMAGE_VIEW_TYPE_2D_ARRAY}}
                                     .at(kind);
    const VkExtent3D extent = {shape[0], shape[1], kind == Volume ? shape[2] : 1};
    const std::uint32_t layers = kind == Volume ? 1 : shape[2];
    resource.image =
        make(vkCreateImage, vkDestroyImage,
             {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
              .flags = kind == Cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
              .imageType = kind == Line     ? VK_IMAGE_TYPE_1D
                           : kind == Volume ? VK_IMAGE_TYPE_3D
                                            : VK_IMAGE_TYPE_2D,
              .format = formats.at(shape[3]),
              .extent = extent,
              .mipLevels = 1,
              .arrayLayers = layers,
              .samples = VK_SAMPLE_COUNT_1_BIT,
              .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu_.device(), resource.image, &needs);
    VkDeviceMemory memory =
        make(vkAllocateMemory, vkFreeMemory,
             {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
              .allocationSize = needs.size,
              .memoryTypeIndex = static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))});
    devices::vulkan::check(vkBindImageMemory(gpu_.device(), resource.image, memory, 0), "bind an image");

    const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
    resource.view = {nullptr,
                     make(vkCreateImageView, vkDestroyImageView,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           .image = resource.image,
                           .viewType = view,
                           .format = formats.at(shape[3]),
                           .subresourceRange = whole}),
                     general};
    resource.region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers}, .imageExtent = extent};
    gpu_.run("write an image", [&](VkCommandBuffer commands) {
      const VkImageMemoryBarrier ready = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = general,
                                          .image = resource.image,
                                          .subresourceRange = whole};
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr,
                           0, nullptr, 1, &ready);
      vkCmdCopyBufferToImage(commands, resource.range.buffer, resource.image, general, 1, &resource.region);
    });
  }

  Layout make_layout(const std::vector<Resource>& resources) {
    Layout layout;
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
    std::vector<VkDescriptorPoolSize> sizes;
    for (const Resource& resource : resources) {
      const ir::Binding& binding = resource.memory->binding;
      if (resource.memory->space == ir::Space::Push) {
        layout.push.offset = binding.members.empty() ? 0 : binding.members.front().offset;
        layout.push.size = binding.fixed_bytes - layout.push.offset;
        continue;
      }
      sets.resize(binding.set + 1);
      sets.back().push_back({binding.number, resource.type(), 1, compute});
      sizes.push_back({resource.type(), 1});
    }
    const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    std::vector<VkDescriptorSetLayout> set_layouts;
    for (const auto& set : sets)
      set_layouts.push_back(
          make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count(set), set.data()}));
    layout.handle = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                         {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, count(sets), set_layouts.data(),
                          layout.push.size != 0, &layout.push});

    VkDescriptorPool pool =
        make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, count(sets), count(sizes), sizes.data()});
    const VkDescriptorSetAllocateInfo wanted = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                                count(sets), set_layouts.data()};
    layout.sets.resize(sets.size());
    devices::vulkan::check(vkAllocateDescriptorSets(gpu_.device(), &wanted, layout.sets.data()), "make the sets");
    for (const Resource& resource : resources) {
      if (resource.memory->space == ir::Space::Push) continue;
      const ir::Binding& binding = resource.memory->binding;
      const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          nullptr,
                                          layout.sets[binding.set],
                                          binding.number,
                                          0,
                                          1,
                                          resource.type(),
                                          &resource.view,
                                          &resource.range};
      vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
    }
    return layout;
  }

  VkPipeline make_pipeline(const std::string& spirv, const std::string& entry, VkPipelineLayout layout,
                           const Constants& constants) {
    std::vector<std::uint32_t> words(spirv.size() / 4);
    std::memcpy(words.data(), spirv.data(), spirv.size());
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<std::uint32_t> values;
    for (const auto& [id, bits] : constants) {
      entries.push_back({id, static_cast<std::uint32_t>(4 * values.size()), 4});
      values.push_back(bits);
    }
    const VkSpecializationInfo chosen = {static_cast<std::uint32_t>(entries.size()), entries.data(), 4 * values.size(),
                                         values.data()};
    VkShaderModule shader = make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(), words.data()});
    const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                              .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                        compute, shader, entry.c_str(), &chosen},
                                              .layout = layout};
    VkPipeline pipeline = nullptr;
    devices::vulkan::check(vkCreateComputePipelines(gpu_.device(), nullptr, 1, &info, nullptr, &pipeline), "compile");
    kept_.push_back(gpu_.own(pipeline, vkDestroyPipeline));
    return pipeline;
  }

  devices::vulkan::Gpu gpu_;
  devices::vulkan::Allocator allocator_{gpu_};
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace samebits::fixtures
