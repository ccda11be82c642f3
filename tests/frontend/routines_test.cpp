// Libraries of routines, and the built-in one.
#include "frontend/shader.hpp"
#include "ir/verify.hpp"

namespace samebits::frontend {
namespace {

std::vector<std::string> names(const ir::Kernel& library) {
  ir::verify(library);
  std::vector<std::string> all;
  for (const ir::Routine& routine : library.routines) all.push_back(routine.name);
  return all;
}

TEST(Routines, OutlinedFunctionsComeFirstAndTheRestAreInlined) {
  const Words module = glsl(R"(
    float helper(float x) { return x + 1.0; }
    float outlined_slow(float x) { return helper(x); }
    float sb_a(float x, bool slow) { return slow ? outlined_slow(x) : helper(x); }
    int sb_b(const int n) { return n + int(outlined_slow(2.0)); }
    void main() { sb_a(1.0, true); sb_b(1); })");
  const ir::Kernel library = import_routines(module);
  EXPECT_THAT(names(library), ElementsAre("outlined_slow", "sb_a", "sb_b"));
  EXPECT_THAT(library.types(library.routines[1].body.parameters), ElementsAre(ir::Type::F32, ir::Type::Bool));
  EXPECT_THAT(names(import_routines(module, std::vector<std::string>{"sb_b"})), ElementsAre("outlined_slow", "sb_b"));
  EXPECT_THAT(refusal([&] { import_routines(module, std::vector<std::string>{"sb_c"}); }),
              HasSubstr("no routine 'sb_c'"));
}

TEST(Routines, TheBuiltInLibraryHasEveryElementaryFunction) {
  const std::vector<std::string> all = names(import_routines(builtin_module()));
  for (const ir::Operation& row : ir::operations()) {
    if (row.kind != ir::Kind::Elementary || row.signature.lowered_only) continue;
    EXPECT_THAT(all, testing::IsSupersetOf({fmt::format("sb_{}", row.name), fmt::format("sb_{}_f16", row.name)}));
  }
}

TEST(Routines, ABuiltInOneComesWithOnlyThoseItCalls) {
  EXPECT_THAT(names(builtin_routine("routines", "sb_exp")), ElementsAre("outlined_exp", "sb_exp"));
  EXPECT_THAT(names(builtin_routine("soft64", "sb_fadd")), ElementsAre("sb_fadd"));
}

}  // namespace
}  // namespace samebits::frontend
