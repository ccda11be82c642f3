// Random kernels give the reference's bits on every other device.
//
// SAMEBITS_FUZZ_FIRST and SAMEBITS_FUZZ_COUNT choose the seeds, and SAMEBITS_FUZZ_SIZE the size of the kernels.
#include <fmt/format.h>
#include <sys/wait.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "fixtures/devices.hpp"
#include "fixtures/fuzz_settings.hpp"
#include "fuzz/generator.hpp"
#include "fuzz/shrink.hpp"
#include "ir/builder.hpp"
#include "ir/order_dependence.hpp"
#include "ir/text.hpp"

namespace samebits {
namespace {

using Bytes = std::vector<std::byte>;

/// A long run goes on past these, and only counts the rest.
constexpr std::uint64_t most_reports = 20;
constexpr std::uint64_t most_shrunk = 3;

/// WGSL has none, and no result of a random kernel depends on one.
void remove_fences(ir::Region& region) {
  std::erase_if(region.instructions, [](const ir::Instruction& each) { return each.op == ir::Op::Fence; });
  for (ir::Instruction& instruction : region.instructions) std::ranges::for_each(instruction.regions, remove_fences);
}

/// Every binding after the dispatch, so that a stray write to an input shows too.
std::vector<Bytes> run(const Device& device, const fuzz::Case& example) {
  const Program program = device.compile(Kernel::from_source(ir::print(example.kernel)));
  Arguments arguments(program);
  std::vector<Buffer> buffers;
  for (const fuzz::Input& input : example.inputs) {
    const auto [width, height, depth, format] = input.image_shape;
    const ImageShape shape{{width, height, depth}, TexelFormat::named(ir::texel_formats[format].name)};
    const Buffer buffer = width == 0 ? device.allocate(input.bytes.size()) : device.allocate(shape);
    buffer.write(input.bytes);
    arguments.bind_at(buffers.size(), buffer);
    buffers.push_back(buffer);
  }
  program.dispatch(example.groups, arguments);
  std::vector<Bytes> contents;
  for (const Buffer& buffer : buffers) contents.push_back(buffer.read<std::byte>());
  return contents;
}

std::uint32_t word_at(const Bytes& bytes, std::size_t offset) {
  std::uint32_t word = 0;
  std::copy_n(&bytes[offset], std::min(sizeof word, bytes.size() - offset), reinterpret_cast<std::byte*>(&word));
  return word;
}

std::string first_difference(const fuzz::Case& example, const std::vector<Bytes>& expected,
                             const std::vector<Bytes>& found) {
  for (std::size_t binding = 0; binding < expected.size(); ++binding) {
    const std::size_t byte = std::ranges::mismatch(expected[binding], found[binding]).in1 - expected[binding].begin();
    if (byte == expected[binding].size()) continue;
    const std::size_t word = byte / 4 * 4;
    return fmt::format("the word at byte {} of @{} is {:08x}, and the reference has {:08x}", word,
                       example.kernel.memories[binding].name, word_at(found[binding], word),
                       word_at(expected[binding], word));
  }
  return "";
}

/// Runs a case in the way that is under test.
using Subject = std::function<std::vector<Bytes>(const fuzz::Case&)>;

/// What went wrong, if anything.
std::string compare(const Device& reference, const Subject& subject, const fuzz::Case& example) try {
  const std::vector<Bytes> expected = run(reference, example);
  return first_difference(example, expected, subject(example));
} catch (const std::exception& error) {
  return error.what();
}

/// Follows each atomic that may depend on the order with a plain store of what is there. That is a race if another
/// invocation can come between.
void expose_order(ir::Kernel& kernel, ir::Region& region, const std::vector<const ir::Instruction*>& atomics) {
  ir::Builder b(kernel, region);
  for (ir::Instruction& instruction : std::exchange(region.instructions, {})) {
    for (ir::Region& inner : instruction.regions) expose_order(kernel, inner, atomics);
    b.append(instruction);
    if (std::ranges::count(atomics, &instruction) == 0) continue;
    const ir::Attributes& at = instruction.attributes;
    const ir::Address address = {at.memory, instruction.operands[0], at.stride, at.offset, instruction.operands[1]};
    b.store(address, b.load(kernel.accessed_type(instruction), address));
  }
}

/// The generator promises this of its own kernels, but not of what is left of them.
bool has_one_result(const Device& reference, fuzz::Case example) try {
  expose_order(example.kernel, example.kernel.body, ir::order_dependent_instructions(example.kernel));
  run(reference, example);
  return true;
} catch (const Error&) {
  return false;
}

/// A wrong word stays a wrong word, and an error an error.
fuzz::Case shrink(const Subject& subject, const fuzz::Case& example) {
  const Device reference = Device::open("reference", {.step_limit = 2'000});
  const auto is_wrong_word = [](const std::string& fault) { return fault.starts_with("the word at"); };
  const bool wants_wrong_word = is_wrong_word(compare(reference, subject, example));
  return fuzz::shrink(example, [&](const fuzz::Case& smaller) {
    if (!has_one_result(reference, smaller)) return false;
    const std::string fault = compare(reference, subject, smaller);
    return !fault.empty() && is_wrong_word(fault) == wants_wrong_word;
  });
}

/// Writes the kernel and what each binding starts with, and says where.
std::string save(const fuzz::Case& example, const std::string& name) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / name;
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "kernel.ir") << ir::print(example.kernel);
  for (std::size_t i = 0; i < example.inputs.size(); ++i) {
    const Bytes& bytes = example.inputs[i].bytes;
    std::ofstream(folder / (example.kernel.memories[i].name + ".bin"), std::ios::binary)
        << std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return fmt::format("{}, for groups {}", folder.string(), fmt::join(example.groups, ","));
}

TEST(Comparison, NoticesOneWrongBit) {
  const fuzz::Case example = fuzz::generate(0);
  const auto expected = run(Device::open("reference"), example);
  auto found = expected;
  found.at(0).at(5) ^= std::byte{1};
  EXPECT_TRUE(first_difference(example, expected, found).starts_with("the word at byte 4 of @output0 is "));
}

void subtract_instead(ir::Region& region) {
  for (ir::Instruction& instruction : region.instructions) {
    if (instruction.op == ir::Op::FAdd) instruction.op = ir::Op::FSub;
    std::ranges::for_each(instruction.regions, subtract_instead);
  }
}

void expect_little_but_one_sum(const ir::Kernel& kernel) {
  std::vector<ir::Op> ops;
  ir::for_each_instruction(kernel, [&](const ir::Instruction& each) { ops.push_back(each.op); });
  EXPECT_THAT(ops, testing::Contains(ir::Op::FAdd).Times(1));
  EXPECT_LE(ops.size(), 15);
}

TEST(Shrinking, LeavesLittleButThePlantedFault) {
  const Device reference = Device::open("reference");
  const Subject faulty = [&](fuzz::Case example) {
    subtract_instead(example.kernel.body);
    return run(reference, example);
  };
  for (std::uint64_t seed = 0, found = 0; found < 3; ++seed) {
    const fuzz::Case example = fuzz::generate(seed);
    if (compare(reference, faulty, example).empty()) continue;
    ++found;
    const fuzz::Case small = shrink(faulty, example);
    SCOPED_TRACE(ir::print(small.kernel));
    EXPECT_THAT(compare(reference, faulty, small), testing::StartsWith("the word at"));
    expect_little_but_one_sum(small.kernel);
  }
}

TEST(Shrinking, AcceptsNoKernelWhoseResultDependsOnOrder) {
  const auto exchanges_at = [](const std::string& index) {
    const std::string text =
        "samebits_ir 1\nworkgroup_size 2\nstorage @m writable\nbody {\n%i = local_index\n"
        "%old = exchange @m[" +
        index + "], %i\n}\n";
    return fuzz::Case{ir::parse(text, "exchange.ir"), {1, 1, 1}, {{Bytes(8)}}};
  };
  EXPECT_TRUE(has_one_result(Device::open("reference"), exchanges_at("%i")));
  EXPECT_FALSE(has_one_result(Device::open("reference"), exchanges_at("0")));
}

/// The wait status of `work`, in a process of its own, which has none of this one's other threads.
int status_of(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      work();
    } catch (const Error&) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return status;
}

bool crashes(const std::function<void()>& work) { return WIFSIGNALED(status_of(work)); }

TEST(Shrinking, LeavesLittleButThePlantedCrash) {
  const auto fails = [](const fuzz::Case& example) {
    return crashes([&] {
      if (ir::any_instruction(example.kernel.body, [](const auto& each) { return each.op == ir::Op::FAdd; }))
        std::raise(SIGKILL);
    });
  };
  std::uint64_t seed = 0;
  while (!fails(fuzz::generate(seed))) ++seed;
  expect_little_but_one_sum(fuzz::shrink(fuzz::generate(seed), fails).kernel);
}

/// For the seeds of a run that a driver has ended. It must be the only test of its process.
TEST(Drivers, SurviveRandomKernels) {
  const char* const device = std::getenv("SAMEBITS_FUZZ_CRASHES");
  if (device == nullptr) GTEST_SKIP() << "SAMEBITS_FUZZ_CRASHES names no device";
  ASSERT_EQ(status_of([&] { Device::open(device); }), 0) << device << " cannot be opened";
  const auto fails = [&](const fuzz::Case& example) {
    return crashes([&] { std::ignore = Device::open(device).compile(Kernel::from_source(ir::print(example.kernel))); });
  };
  const std::uint64_t first = fuzz_setting("SAMEBITS_FUZZ_FIRST", 0);
  const auto size = static_cast<std::uint32_t>(fuzz_setting("SAMEBITS_FUZZ_SIZE", fuzz::default_size));
  for (std::uint64_t seed = first; seed < first + fuzz_setting("SAMEBITS_FUZZ_COUNT", 30); ++seed) {
    const fuzz::Case example = fuzz::generate(seed, size);
    EXPECT_FALSE(fails(example)) << example.kernel.name << ", shrunk to "
                                 << save(fuzz::shrink(example, fails), fmt::format("samebits-crash-{}", seed));
  }
}

/// A Vulkan or WebGPU driver may lack 64-bit atomics, and may have lower limits than samebits.
bool is_refusal(std::string_view fault) {
  return fault.find("needs the feature i64-atomics") != fault.npos || fault.find("the limit of vulkan") != fault.npos;
}

class RandomKernels : public fixtures::DeviceTest, public testing::WithParamInterface<fixtures::Configuration> {
 protected:
  void SetUp() override { open(GetParam()); }
};

TEST_P(RandomKernels, GiveTheBitsOfTheReference) {
  const std::string& kind = GetParam().device;
  const Device reference = Device::open("reference");
  const std::uint64_t first = fuzz_setting("SAMEBITS_FUZZ_FIRST", 0);
  const std::uint64_t count = fuzz_setting("SAMEBITS_FUZZ_COUNT", kind == "cpu" || kind == "cuda" ? 300 : 30);
  const auto size = static_cast<std::uint32_t>(fuzz_setting("SAMEBITS_FUZZ_SIZE", fuzz::default_size));

  std::atomic<std::uint64_t> failures = 0;
  std::atomic<std::uint64_t> refusals = 0;
  const Subject subject = [&](const fuzz::Case& example) { return run(device(), example); };
  const auto check = [&](std::uint64_t seed) {
    fuzz::Case example = fuzz::generate(seed, size);
    if (kind == "webgpu") remove_fences(example.kernel.body);
    const std::string fault = compare(reference, subject, example);
    if (is_refusal(fault)) {
      ++refusals;
      return;
    }
    if (fault.empty()) return;
    const std::uint64_t earlier = failures++;
    if (earlier >= most_reports) return;
    ADD_FAILURE() << example.kernel.name << ": " << fault;
    if (earlier < most_shrunk)
      fmt::print("Shrunk to {}\n", save(shrink(subject, example), fmt::format("samebits-seed-{}-size-{}", seed, size)));
  };
  // While it waits for its dispatch, a thread must not take up another seed, which could need the device's lock.
  tbb::parallel_for(first, first + count,
                    [&](std::uint64_t seed) { tbb::this_task_arena::isolate([&] { check(seed); }); });
  if (refusals != 0) fmt::print("{} of {} kernels were refused for what the device lacks\n", refusals.load(), count);
  EXPECT_LE(refusals, count / 4 + 1);
  EXPECT_EQ(failures, 0) << "of " << count << " kernels";
}

std::vector<fixtures::Configuration> other_devices() {
  std::vector<fixtures::Configuration> all = fixtures::each_device();
  std::erase_if(all, [](const auto& each) { return each.device == "reference"; });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Devices, RandomKernels, testing::ValuesIn(other_devices()), testing::PrintToStringParamName());

}  // namespace
}  // namespace samebits
