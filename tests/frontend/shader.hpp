// Compiles small shaders and runs them on the reference interpreter.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "frontend/glsl.hpp"
#include "frontend/spirv.hpp"
#include "ir/specialize.hpp"
#include "reference/interpreter.hpp"

namespace samebits::frontend {

using Words = std::vector<std::uint32_t>;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr std::uint32_t nan_bits = 0x7fc00000;

inline std::uint32_t bits(float x) { return std::bit_cast<std::uint32_t>(x); }

inline Words floats(const std::vector<float>& numbers) {
  Words words;
  for (const float x : numbers) words.push_back(bits(x));
  return words;
}

inline Words ints(const std::vector<std::int64_t>& numbers) { return {numbers.begin(), numbers.end()}; }

/// The text follows declarations of binding 0, which u(k), i(k) and f(k) read, and of binding 1, to which `put`
/// appends. Each invocation appends to its own 1024 words, the first of which counts the rest.
inline Words glsl(const std::string& text) {
  return compile_glsl(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_scalar_block_layout : require
    layout(binding = 0) readonly buffer Input { uint src[]; };
    layout(binding = 1) buffer Output { uint dst[][1024]; };
    #define me gl_LocalInvocationIndex
    #define u(k) src[k]
    #define i(k) int(src[k])
    #define f(k) uintBitsToFloat(src[k])
    void put(uint x) { uint n = ++dst[me][0]; dst[me][n] = x; }
    void put(int x) { put(uint(x)); }
    void put(bool x) { put(uint(x)); }
    void put(float x) { put(floatBitsToUint(x)); }
    void put(vec2 x) { put(x.x); put(x.y); }
    void put(vec3 x) { put(x.xy); put(x.z); }
    void put(vec4 x) { put(x.xy); put(x.zw); }
    #line 1
    )" + text,
                      "test.comp")
      .words;
}

inline Words assemble(const std::string& text) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([](auto, auto, auto, const char* message) { ADD_FAILURE() << message; });
  Words words;
  EXPECT_TRUE(tools.Assemble(text, &words));
  return words;
}

/// A module around the instructions of `main`. Each %inK is word K of binding 0, and %fK the same as a float; each
/// %outK points to a word that `run` gives back.
inline Words assembly(int inputs, int outputs, const std::string& body, const std::string& declarations = "",
                      const std::string& decorations = "", const std::string& capabilities = "",
                      const std::string& variables = "") {
  std::string constants;
  std::string prologue =
      "%count = OpAccessChain %word %dst %c0 %c0\n OpStore %count %c" + std::to_string(outputs) + "\n";
  for (int k = 0; k < 40; ++k) constants += fmt::format("%c{0} = OpConstant %uint {0}\n", k);
  for (int k = 0; k < inputs; ++k)
    prologue += fmt::format(
        "%at{0} = OpAccessChain %word %src %c0 %c{0}\n %in{0} = OpLoad %uint %at{0}\n"
        "%f{0} = OpBitcast %float %in{0}\n",
        k);
  for (int k = 0; k < outputs; ++k) prologue += fmt::format("%out{} = OpAccessChain %word %dst %c0 %c{}\n", k, k + 1);
  return assemble("OpCapability Shader\n" + capabilities + R"(
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %src %dst )" +
                  variables + R"(
    OpExecutionMode %main LocalSize 1 1 1
    )" + decorations +
                  R"(
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %src DescriptorSet 0
    OpDecorate %src Binding 0
    OpDecorate %dst DescriptorSet 0
    OpDecorate %dst Binding 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %buffer = OpTypePointer StorageBuffer %block
    %word = OpTypePointer StorageBuffer %uint
    %src = OpVariable %buffer StorageBuffer
    %dst = OpVariable %buffer StorageBuffer
    )" + constants +
                  declarations + "\n%main = OpFunction %void None %action\n %entry = OpLabel\n" + prologue + body +
                  "\nOpReturn\nOpFunctionEnd");
}

/// The module as an optimizing compiler would leave it: with phis, merged returns and no calls.
inline Words optimized(const Words& words) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.RegisterPerformancePasses();
  Words result;
  EXPECT_TRUE(optimizer.Run(words.data(), words.size(), &result));
  return result;
}

struct Extra {
  Words words;
  std::array<std::uint32_t, 4> image_shape = {};
};

struct Job {
  std::map<std::uint32_t, ir::Bits> specializations;
  std::vector<Extra*> bindings;  ///< From the third on.
};

/// What each invocation of one workgroup puts.
inline std::vector<Words> run_all(const Words& module, Words input = {}, const Job& job = {}) {
  const ir::Kernel kernel = ir::specialize(import_kernel(module, "test.spv"), job.specializations);
  Words output(std::size_t{1024} * kernel.invocations());
  const auto argument = [](Words& words, std::array<std::uint32_t, 4> shape = {}) {
    return ir::Argument{reinterpret_cast<std::byte*>(words.data()), static_cast<std::uint32_t>(4 * words.size()),
                        shape};
  };
  std::vector arguments = {argument(input), argument(output)};
  for (Extra* extra : job.bindings) arguments.push_back(argument(extra->words, extra->image_shape));
  reference::run(kernel, {1, 1, 1}, arguments);

  std::vector<Words> results;
  for (auto own = output.begin(); own != output.end(); own += 1024) results.emplace_back(own + 1, own + 1 + *own);
  return results;
}

inline Words run(const Words& module, const Words& input = {}, const Job& job = {}) {
  return run_all(module, input, job).front();
}

/// Runs these statements as the body of `main`.
inline Words run(const std::string& statements, const Words& input = {}) {
  return run(glsl("void main() {" + statements + "}"), input);
}

/// The message of the BadInput error that `action` must throw.
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::BadInput);
    return error.what();
  }
  return "nothing was refused";
}

inline std::string refusal(const Words& module) {
  return refusal([&] { import_kernel(module, "test.spv"); });
}

}  // namespace samebits::frontend
