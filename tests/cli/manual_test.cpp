// The examples in the README and the manual work as they are printed.
#include "cli/shell.hpp"

namespace samebits::fixtures {
namespace {

using testing::HasSubstr;
using Manual = Shell;

TEST_F(Manual, TheFirstCommandOfTheReadmeGivesTheDigestThatItShows) {
  const std::string readme = read_file(source_folder() / "README.md");
  const std::string script = "scripts/run ";
  const std::size_t start = readme.find(script) + script.size();
  std::filesystem::copy(source_folder() / "examples", folder.path() / "examples");

  const Outcome outcome = samebits(readme.substr(start, readme.find('\n', start) - start));
  ASSERT_THAT(outcome, Succeeds());
  const std::string label = "\nreference  ";
  EXPECT_THAT(readme, HasSubstr(outcome.out.substr(outcome.out.find(label), label.size() + 64)));
}

TEST_F(Manual, TheCppExampleIsTheOneThatIsBuilt) {
  const std::string page = read_file(source_folder() / "docs/cpp-api.md");
  EXPECT_THAT(page, HasSubstr(read_file(source_folder() / "examples/logistic_map.cpp")));

  const Outcome outcome = shell("logistic_map");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(page, HasSubstr("```\n" + outcome.out + "```"));

  float x = 0.1F;
  for (int step = 0; step < 1000; ++step) x = 3.9F * x * (1 - x);
  EXPECT_EQ(std::stof(outcome.out), x);
}

}  // namespace
}  // namespace samebits::fixtures
