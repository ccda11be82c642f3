// The part of wgpu-native 27 that we use, declared as in its webgpu.h and wgpu.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "devices/shared_library.hpp"

namespace samebits::devices::webgpu {

struct Instance;
struct Adapter;
struct LogicalDevice;
struct Queue;
struct Buffer;
struct ShaderModule;
struct BindGroupLayout;
struct BindGroup;
struct PipelineLayout;
struct Pipeline;
struct Encoder;
struct Pass;
struct Commands;

template <typename T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

struct StringView {
  const char* data = nullptr;
  std::size_t length = 0;

  StringView() = default;
  StringView(std::string_view text) : data(text.data()), length(text.size()) {}
  [[nodiscard]] std::string text() const {
    if (data == nullptr) return {};
    return length == SIZE_MAX ? std::string(data) : std::string(data, length);
  }
};

struct Chain {
  const Chain* next = nullptr;
  std::uint32_t type = 0;
};

/// How most descriptors begin.
struct Head {
  const Chain* next = nullptr;
  StringView label = {};
};

inline constexpr std::uint32_t success = 1;  ///< Of every kind of status.

struct InstanceExtras {
  Chain chain = {.type = 0x00030006};
  std::uint64_t backends = 0b1101;          ///< Vulkan, Metal and Direct3D 12. OpenGL would look for a display.
  std::array<std::uint64_t, 16> rest = {};  ///< Zeros are the defaults. Patch releases add members.
};

struct InstanceDescriptor {
  const Chain* next = nullptr;
  std::array<std::uint64_t, 3> capabilities = {};
};

enum class AdapterType : std::uint32_t { Discrete = 1, Integrated, Cpu, Unknown };

struct AdapterInfo {
  Chain* next = nullptr;
  StringView vendor, architecture, device, description;
  std::uint32_t backend = 0;
  AdapterType type = {};
  std::uint32_t vendor_id = 0, device_id = 0;
};

struct Limits {
  Chain* next;
  std::array<std::uint32_t, 6> of_textures_and_groups;
  std::uint32_t bindings_per_group;
  std::array<std::uint32_t, 4> of_dynamic_buffers_and_samplers;
  std::uint32_t storage_buffers, storage_textures, uniform_buffers;
  std::uint64_t uniform_binding_bytes, storage_binding_bytes;
  std::uint32_t uniform_alignment, storage_alignment, vertex_buffers;
  std::uint64_t buffer_bytes;
  std::array<std::uint32_t, 5> of_rendering;
  std::uint32_t workgroup_bytes, invocations;
  std::array<std::uint32_t, 3> workgroup_size;
  std::uint32_t groups_per_dimension;
};

template <typename Function>
struct Callback {
  const Chain* next = nullptr;
  std::uint32_t mode = 3;  ///< It may be called at any time.
  Function* function = nullptr;
  void* data = nullptr;
  void* more_data = nullptr;
};

using OnDevice = void(std::uint32_t status, LogicalDevice*, StringView message, void* data, void*);
using OnMapped = void(std::uint32_t status, StringView message, void* data, void*);
using OnFailure = void(LogicalDevice* const*, std::uint32_t kind, StringView message, void* data, void*);

struct DeviceDescriptor {
  Head head = {};
  std::size_t feature_count = 0;
  const std::uint32_t* features = nullptr;
  const Limits* limits = nullptr;
  Head queue = {};
  Callback<OnFailure> on_loss = {};
  struct {
    const Chain* next = nullptr;
    OnFailure* function = nullptr;
    void* data = nullptr;
    void* more_data = nullptr;
  } on_error = {};
};

namespace usage {
inline constexpr std::uint64_t map_read = 0x1, copy_source = 0x4, copy_target = 0x8, uniform = 0x40, storage = 0x80;
}

struct BufferDescriptor {
  Head head = {};
  std::uint64_t usage = 0;
  std::uint64_t bytes = 0;
  std::uint32_t is_mapped = 0;
};

struct WgslSource {
  Chain chain = {.type = 2};
  StringView code;
};

enum class BindingType : std::uint32_t { Uniform = 2, Storage, ReadOnlyStorage };

struct LayoutEntry {
  const Chain* next = nullptr;
  std::uint32_t binding = 0;
  std::uint64_t stages = 4;  ///< Compute.
  const Chain* buffer_next = nullptr;
  BindingType type = {};
  std::uint32_t has_dynamic_offset = 0;
  std::uint64_t least_bytes = 0;
  std::array<std::uint64_t, 8> of_samplers_and_textures = {};
};

/// A descriptor that is just a list.
template <typename T>
struct ListDescriptor {
  Head head = {};
  std::size_t count = 0;
  const T* items = nullptr;
};

struct GroupEntry {
  const Chain* next = nullptr;
  std::uint32_t binding = 0;
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  void* sampler = nullptr;
  void* texture = nullptr;
};

struct GroupDescriptor {
  Head head = {};
  BindGroupLayout* layout = nullptr;
  std::size_t count = 0;
  const GroupEntry* entries = nullptr;
};

struct PipelineDescriptor {
  Head head = {};
  PipelineLayout* layout = nullptr;
  const Chain* stage_next = nullptr;
  ShaderModule* module = nullptr;
  StringView entry_point;
  std::size_t constant_count = 0;
  const void* constants = nullptr;
};

class Api {
 public:
  /// Loads the library and checks its version, or throws an ErrorKind::Device that says what is missing.
  Api();

 private:
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  /// Becomes a pointer to any function.
  struct Symbol {
    const SharedLibrary& library;
    const char* name;
    template <typename Function>
    operator Function*() const {
      return library.function<Function>(name);
    }
  };

  /// A function that makes an object, which is then released by its handle.
  template <typename T, typename... Parameters>
  struct Maker {
    T* (*make)(Parameters...);
    void (*release)(T*);
    Handle<T> operator()(Parameters... arguments) const { return {make(arguments...), release}; }
  };

  [[nodiscard]] Symbol load(const char* name) const { return {library_, name}; }

  SharedLibrary library_;

 public:
  // clang-format off
  Maker<Instance, const InstanceDescriptor*> create_instance{load("wgpuCreateInstance"), load("wgpuInstanceRelease")};
  std::size_t (*list_adapters)(Instance*, const void*, Adapter**) = load("wgpuInstanceEnumerateAdapters");
  void (*release_adapter)(Adapter*) = load("wgpuAdapterRelease");
  U32 (*get_info)(Adapter*, AdapterInfo*) = load("wgpuAdapterGetInfo");
  void (*free_info)(AdapterInfo) = load("wgpuAdapterInfoFreeMembers");
  U32 (*get_limits)(Adapter*, Limits*) = load("wgpuAdapterGetLimits");
  U64 (*request_device)(Adapter*, const DeviceDescriptor*, Callback<OnDevice>) = load("wgpuAdapterRequestDevice");
  void (*release_device)(LogicalDevice*) = load("wgpuDeviceRelease");
  U32 (*poll)(LogicalDevice*, U32 waits, const U64*) = load("wgpuDevicePoll");
  U32 (*version)() = load("wgpuGetVersion");

  Maker<Queue, LogicalDevice*> get_queue{load("wgpuDeviceGetQueue"), load("wgpuQueueRelease")};
  void (*submit)(Queue*, std::size_t, Commands* const*) = load("wgpuQueueSubmit");
  void (*write_buffer)(Queue*, Buffer*, U64, const void*, std::size_t) = load("wgpuQueueWriteBuffer");

  Maker<Buffer, LogicalDevice*, const BufferDescriptor*> create_buffer{load("wgpuDeviceCreateBuffer"), load("wgpuBufferRelease")};
  U64 (*map)(Buffer*, U64 mode, std::size_t, std::size_t, Callback<OnMapped>) = load("wgpuBufferMapAsync");
  const void* (*mapped_range)(Buffer*, std::size_t, std::size_t) = load("wgpuBufferGetConstMappedRange");

  Maker<ShaderModule, LogicalDevice*, const Head*> create_module{load("wgpuDeviceCreateShaderModule"), load("wgpuShaderModuleRelease")};
  Maker<BindGroupLayout, LogicalDevice*, const ListDescriptor<LayoutEntry>*> create_group_layout{load("wgpuDeviceCreateBindGroupLayout"), load("wgpuBindGroupLayoutRelease")};
  Maker<PipelineLayout, LogicalDevice*, const ListDescriptor<BindGroupLayout*>*> create_pipeline_layout{load("wgpuDeviceCreatePipelineLayout"), load("wgpuPipelineLayoutRelease")};
  Maker<Pipeline, LogicalDevice*, const PipelineDescriptor*> create_pipeline{load("wgpuDeviceCreateComputePipeline"), load("wgpuComputePipelineRelease")};
  Maker<BindGroup, LogicalDevice*, const GroupDescriptor*> create_group{load("wgpuDeviceCreateBindGroup"), load("wgpuBindGroupRelease")};

  Maker<Encoder, LogicalDevice*, const Head*> create_encoder{load("wgpuDeviceCreateCommandEncoder"), load("wgpuCommandEncoderRelease")};
  void (*copy_buffer)(Encoder*, Buffer*, U64, Buffer*, U64, U64) = load("wgpuCommandEncoderCopyBufferToBuffer");
  void (*clear_buffer)(Encoder*, Buffer*, U64, U64) = load("wgpuCommandEncoderClearBuffer");
  Maker<Commands, Encoder*, const Head*> finish{load("wgpuCommandEncoderFinish"), load("wgpuCommandBufferRelease")};

  Maker<Pass, Encoder*, const void*> begin_pass{load("wgpuCommandEncoderBeginComputePass"), load("wgpuComputePassEncoderRelease")};
  void (*set_pipeline)(Pass*, Pipeline*) = load("wgpuComputePassEncoderSetPipeline");
  void (*set_group)(Pass*, U32, BindGroup*, std::size_t, const U32*) = load("wgpuComputePassEncoderSetBindGroup");
  void (*dispatch)(Pass*, U32, U32, U32) = load("wgpuComputePassEncoderDispatchWorkgroups");
  void (*end_pass)(Pass*) = load("wgpuComputePassEncoderEnd");
  // clang-format on
};

}  // namespace samebits::devices::webgpu
