// Prints a kernel that was lowered for `Execution::Shader` as WGSL.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace samebits::codegen::wgsl {

/// How a shader meets its host.
enum class Interface : std::uint8_t {
  /// As the user's shader does: the same entry point, groups, bindings and specialization constants, and storage
  /// textures for images. Push constants, and the zeros that keep floats from being folded, are further uniform
  /// buffers, which the text's header names. The kernel was lowered with `Images::Texels`.
  DropIn,
  /// For the `webgpu` device. The kernel's nth binding is a storage buffer at binding n of group 0. After the last
  /// comes a uniform buffer: a `Dispatch`, and a `BindingShape` for each binding. The entry point is `device_entry`.
  Device,
  /// The same, with a storage buffer that is only read in place of the uniform one.
  DeviceWithoutUniforms,
};

inline constexpr std::string_view device_entry = "main";

struct Dispatch {
  std::array<std::uint32_t, 4> zeros = {};
  alignas(16) std::array<std::uint32_t, 3> first_group = {};  ///< Of this part of a dispatch that is split.
  alignas(16) std::array<std::uint32_t, 3> group_count = {};
};

struct BindingShape {
  std::array<std::uint32_t, 4> image = {};
  alignas(16) std::uint32_t bytes = 0;
};

/// The kernel has no type wider than 32 bits, no f16 arithmetic and no subgroup operation.
/// Refuses what WGSL cannot say exactly, with its source line. `profile` is only named in the header.
std::string write(const ir::Kernel& kernel, Interface interface, std::string_view profile);

/// What WebGPU counts against maxComputeWorkgroupStorageSize. The kernel is specialized.
std::uint64_t workgroup_bytes(const ir::Kernel& kernel);

}  // namespace samebits::codegen::wgsl
