// The generator keeps its promises: sound kernels, which together use the whole operation table.
#include "fuzz/generator.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "fixtures/random_kernels.hpp"
#include "ir/signature.hpp"
#include "ir/specialize.hpp"
#include "ir/text.hpp"

namespace samebits::fuzz {
namespace {

using fixtures::run_on_reference;
using ir::Op;

TEST(Generator, KernelsVerifyAndHaveNoFindings) {
  for (const std::uint32_t size : {0U, 20U, default_size, 300U}) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      Case example = generate(seed, size);
      ASSERT_NO_THROW(ir::verify(example.kernel)) << example.kernel.name;
      ASSERT_NO_THROW(run_on_reference(example)) << example.kernel.name;
    }
  }
}

TEST(Generator, KernelsKeepTheirTextAndMeaningThroughText) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Case built = generate(seed);
    const std::string text = ir::print(built.kernel);
    Case parsed{ir::parse(text, "random.ir"), built.groups, built.inputs};
    ASSERT_EQ(ir::print(parsed.kernel), text);
    ASSERT_TRUE(run_on_reference(parsed) == run_on_reference(built)) << built.kernel.name;
  }
}

TEST(Generator, OneSeedGivesOneCase) {
  EXPECT_EQ(ir::print(generate(7).kernel), ir::print(generate(7).kernel));
  EXPECT_TRUE(generate(7).inputs == generate(7).inputs);
  EXPECT_FALSE(generate(7).inputs == generate(8).inputs);
}

/// Every row, on each of its types, with each combine.
std::set<std::string> forms_of_the_table() {
  std::set<std::string> forms;
  for (const ir::Operation& row : ir::operations()) {
    if (row.signature.lowered_only) continue;
    forms.emplace(row.name);
    for (const auto [operand, result] : typings(row.signature)) {
      const std::string form = fmt::format("{} {} {}", row.name, name(operand), name(result));
      forms.insert(form);
      for (const ir::Operation& combine : ir::operations())
        if (row.has('c') && takes_combine(row.op, combine.op, operand))
          forms.insert(fmt::format("{} {}", form, combine.name));
    }
  }
  return forms;
}

TEST(Generator, KernelsTogetherUseEveryRowOnEveryType) {
  std::set<std::string> missing = forms_of_the_table();
  for (std::uint64_t seed = 0; seed < 10'000 && !missing.empty(); ++seed) {
    const ir::Kernel kernel = generate(seed).kernel;
    ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
      missing.erase(std::string(name(instruction.op)));
      const std::size_t typed = operation(instruction.op).signature.operands.find('T');
      if (typed == std::string_view::npos && instruction.op != Op::Load) return;
      const ir::Value operand = instruction.op == Op::Load ? instruction.result() : instruction.operands[typed];
      const ir::Value result = instruction.results.empty() ? operand : instruction.result();
      const std::string form =
          fmt::format("{} {} {}", name(instruction.op), name(kernel.type(operand)), name(kernel.type(result)));
      missing.erase(form);
      missing.erase(fmt::format("{} {}", form, name(instruction.attributes.combine)));
    });
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

TEST(Generator, SizeSetsTheSize) {
  for (const std::uint32_t size : {50U, 100U, 400U}) {
    std::uint32_t total = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed)
      ir::for_each_instruction(generate(seed, size).kernel,
                               [&](const ir::Instruction& instruction) { total += instruction.op != Op::Yield; });
    EXPECT_THAT(total / 100, testing::AllOf(testing::Gt(size / 2), testing::Lt(size * 3 / 2)));
  }
}

}  // namespace
}  // namespace samebits::fuzz
