// The peer of `cpu`: runs SPIR-V on a Vulkan driver for the CPU, as any plain Vulkan program would.
#include <vulkan/vulkan.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <type_traits>
#include <vector>

#include "serve.hpp"

namespace samebits::cli::bench {
namespace {

template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

void check(VkResult result, const std::string& action) {
  if (result < 0)
    throw Error(ErrorKind::Device, "Vulkan could not " + action + " (error " + std::to_string(result) + ")");
}

Owned<VkInstance> make_instance(const std::string& icd) {
  // Newer loaders read the first variable, and older ones the second.
  if (!icd.empty())
    for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) setenv(variable, icd.c_str(), 1);
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  check(vkCreateInstance(&info, nullptr, &instance),
        icd.empty() ? "find a driver; name one with --icd" : "load the driver of " + icd);
  return {instance, [](VkInstance made) { vkDestroyInstance(made, nullptr); }};
}

VkPhysicalDevice find_cpu(VkInstance instance) {
  std::uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "count its devices");
  std::vector<VkPhysicalDevice> all(count);
  check(vkEnumeratePhysicalDevices(instance, &count, all.data()), "list its devices");
  for (VkPhysicalDevice each : all) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(each, &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return each;
  }
  throw Error(ErrorKind::Device, "no Vulkan driver runs on the CPU; name one with --icd");
}

/// It has no optional feature switched on, and so pays for no bounds checks. A driver for the CPU has one queue family.
class Device {
 public:
  explicit Device(const std::string& icd) : instance_(make_instance(icd)), physical_(find_cpu(instance_.get())) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice device = nullptr;
    check(vkCreateDevice(physical_, &info, nullptr, &device), "open its device");
    device_ = {device, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
    vkGetDeviceQueue(device, 0, 0, &queue_);
  }

  [[nodiscard]] std::string description() const {
    VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    vkGetPhysicalDeviceProperties2(physical_, &all);
    return std::string("Vulkan on ") + all.properties.deviceName + ", " + driver.driverInfo;
  }

  [[nodiscard]] VkDevice get() const { return device_.get(); }
  [[nodiscard]] VkQueue queue() const { return queue_; }

  /// The first of the `allowed` types of memory that the host can use with no flushing.
  [[nodiscard]] std::uint32_t host_memory(std::uint32_t allowed) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
    for (; allowed != 0; allowed &= allowed - 1)
      if ((memory.memoryTypes[std::countr_zero(allowed)].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0)
        return std::countr_zero(allowed);
    throw Error(ErrorKind::Device, "the Vulkan driver has no memory that the host can use");
  }

  template <typename Info, typename Handle>
  Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), auto destroy,
                     const std::type_identity_t<Info>& info, const std::string& what) const {
    Handle handle = nullptr;
    check(create(get(), &info, nullptr, &handle), "make " + what);
    return own(handle, destroy);
  }

  template <typename Handle>
  Owned<Handle> own(Handle handle, auto destroy) const {
    return {handle, [device = get(), destroy](Handle made) { destroy(device, made, nullptr); }};
  }

 private:
  Owned<VkInstance> instance_;
  VkPhysicalDevice physical_;
  Owned<VkDevice> device_;
  VkQueue queue_ = nullptr;
};

struct MappedBuffer {
  MappedBuffer(const Device& device, std::size_t size) {
    buffer = device.make(
        vkCreateBuffer, vkDestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
        "a buffer");
    VkMemoryRequirements needed;
    vkGetBufferMemoryRequirements(device.get(), buffer.get(), &needed);
    memory = device.make(vkAllocateMemory, vkFreeMemory,
                         {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                          .allocationSize = needed.size,
                          .memoryTypeIndex = device.host_memory(needed.memoryTypeBits)},
                         "room for a buffer");
    check(vkBindBufferMemory(device.get(), buffer.get(), memory.get(), 0), "bind memory");
    void* start = nullptr;
    check(vkMapMemory(device.get(), memory.get(), 0, size, 0, &start), "map memory");
    bytes = {static_cast<std::byte*>(start), size};
  }

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  std::span<std::byte> bytes;
};

/// The dispatch is recorded once, so that only its submission and its run are timed.
class Job {
 public:
  Job(const Device& device, const std::string& spirv, const Workload& workload)
      : device_(device), input_(device, workload.input_bytes), output_(device, workload.output_bytes) {
    fill_input(input_.bytes, 0);
    make_layouts();
    make_pipeline(spirv);
    record(bind_buffers(), workload.groups);
  }

  double dispatch() {
    std::ranges::fill(output_.bytes, std::byte{0});
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    const auto start = std::chrono::steady_clock::now();
    check(vkQueueSubmit(device_.queue(), 1, &submission, nullptr), "submit the dispatch");
    check(vkQueueWaitIdle(device_.queue()), "finish the dispatch");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const {
    std::ranges::copy(output_.bytes.subspan(offset, bytes.size()), bytes.begin());
  }

 private:
  static constexpr std::uint32_t binding_count = 2;
  static constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

  void make_layouts() {
    std::array<VkDescriptorSetLayoutBinding, binding_count> bindings{};
    for (std::uint32_t n = 0; n < binding_count; ++n) bindings[n] = {n, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    set_layout_ = device_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                .bindingCount = binding_count,
                                .pBindings = bindings.data()},
                               "a set layout");
    VkDescriptorSetLayout set_layout = set_layout_.get();
    layout_ = device_.make(
        vkCreatePipelineLayout, vkDestroyPipelineLayout,
        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout},
        "a pipeline layout");
  }

  void make_pipeline(const std::string& spirv) {
    std::vector<std::uint32_t> words(spirv.size() / sizeof(std::uint32_t));
    const std::size_t size = spirv.copy(reinterpret_cast<char*>(words.data()), std::span(words).size_bytes());
    const Owned<VkShaderModule> shader = device_.make(
        vkCreateShaderModule, vkDestroyShaderModule,
        {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words.data()}, "the shader");
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                     .module = shader.get(),
                                                     .pName = "main"},
                                           .layout = layout_.get()};
    VkPipeline pipeline = nullptr;
    check(vkCreateComputePipelines(device_.get(), nullptr, 1, &info, nullptr, &pipeline), "compile the shader");
    pipeline_ = device_.own(pipeline, vkDestroyPipeline);
  }

  VkDescriptorSet bind_buffers() {
    const VkDescriptorPoolSize size{storage, binding_count};
    descriptor_pool_ = device_.make(
        vkCreateDescriptorPool, vkDestroyDescriptorPool,
        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size},
        "a descriptor pool");
    VkDescriptorSetLayout set_layout = set_layout_.get();
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = descriptor_pool_.get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout};
    VkDescriptorSet set = nullptr;
    check(vkAllocateDescriptorSets(device_.get(), &info, &set), "make a descriptor set");
    for (std::uint32_t n = 0; n < binding_count; ++n) {
      const VkDescriptorBufferInfo whole{(n == 0 ? input_ : output_).buffer.get(), 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set,
                                       .dstBinding = n,
                                       .descriptorCount = 1,
                                       .descriptorType = storage,
                                       .pBufferInfo = &whole};
      vkUpdateDescriptorSets(device_.get(), 1, &write, 0, nullptr);
    }
    return set;
  }

  void record(VkDescriptorSet set, const std::array<std::uint32_t, 3>& groups) {
    command_pool_ = device_.make(vkCreateCommandPool, vkDestroyCommandPool,
                                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, "a command pool");
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = command_pool_.get(),
                                           .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device_.get(), &info, &commands_), "make a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin), "record commands");
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
    vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands_, groups[0], groups[1], groups[2]);
    const VkMemoryBarrier to_host{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_), "record commands");
  }

  const Device& device_;
  MappedBuffer input_;
  MappedBuffer output_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
  Owned<VkDescriptorPool> descriptor_pool_;
  Owned<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = nullptr;
};

}  // namespace
}  // namespace samebits::cli::bench

int main() {
  using namespace samebits::cli::bench;
  serve<Device, Job>();
}
