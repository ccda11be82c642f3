// The reference finds races, divergent barriers and endless loops, and finds nothing else.
#include <bitset>

#include "fuzz/random.hpp"
#include "ir/refusal.hpp"
#include "reference/run_text.hpp"

namespace samebits::reference {
namespace {

auto running(const std::string& body, const Job& job = {}) {
  return [=] { run_text(body, job); };
}

auto finds(const auto&... parts) { return fails_with(ErrorKind::Finding, parts...); }

/// Two lines: a test, and then code that only one invocation runs.
std::string only(int invocation, std::string_view code) {
  return fmt::format("block {{ %me = eq %i, {}\n if %me {{ {} }} }}\n", invocation, code);
}

const std::string store = "store @tile[5], 1";
const std::string load = "%v:i32 = load @tile[5]";

TEST(Races, NameBothLinesBothInvocationsAndThePlace) {
  EXPECT_THAT(running(only(1, store) + only(2, load)),
              finds("k.ir:13: data race on element 5 of workgroup memory 'tile': invocation 2 of workgroup 0 reads it "
                    "here, and invocation 1 of workgroup 0 writes it at k.ir:11"));
  EXPECT_THAT(running("store @data[%i], 1", {.size = "2, 2", .groups = {1, 1, 2}}),
              finds("byte 0 of storage memory 'data'", "invocation (0, 0) of workgroup (0, 0, 1) writes",
                    "invocation (0, 0) of workgroup (0, 0, 0) writes", "Nothing can order two workgroups"));
}

TEST(Races, IncludeEqualValuesAndAtomicsBesidePlainAccesses) {
  EXPECT_THAT(running("store @data, 0"), finds("data race"));
  EXPECT_THAT(running(only(0, "%v = atomic or @tile[5], 0") + only(1, load)), finds("does an atomic or on it"));
  EXPECT_NO_THROW(run_text("store @data, 0", {.options = {.check_races = false}}));
  EXPECT_NO_THROW(run_text("store @data[4], 0\n store @data, 0 if false"));
}

TEST(Races, AreAccurateToTheByte) {
  EXPECT_NO_THROW(run_text("store @data[%i], 1:i8"));
  EXPECT_THAT(running(only(0, "store @data[7], 1:i8") + only(1, "%v:i64 = load @data")), finds("byte 7 "));
  EXPECT_NO_THROW(run_text(only(0, "store @data[8], 1:i8") + only(1, "%v:i64 = load @data")));
}

TEST(Races, BarriersDoNotOrderWorkgroups) {
  const std::string body =
      "%g = group_id 0\n %second = eq %g, 1\n %v:i32 = load @data\n barrier\n" + only(0, "store @data, 1 if %second");
  EXPECT_THAT(running(body, {.groups = {2, 1, 1}}), finds("of workgroup 1 writes", "of workgroup 0 reads"));
  EXPECT_NO_THROW(run_text("store @tile[%i], 1", {.groups = {2, 1, 1}}));
}

TEST(Races, AtomicsThatDoNotCommute) {
  const std::string add = "%a = atomic add @data, 1\n";
  EXPECT_NO_THROW(run_text(add + "%b = atomic add @data, 2", {.groups = {2, 1, 1}}));
  EXPECT_THAT(running(add + "%b = atomic umax @data, 2"), finds("k.ir:11: ", "k.ir:10", "do not commute"));
  EXPECT_THAT(running(add + "%b = atomic add @data, 2:i64"), finds("do not commute"));
  EXPECT_NO_THROW(run_text(add + "barrier\n %b = atomic umax @data, 2"));
  // This kernel is known to depend on order, and runs with a warning.
  EXPECT_NO_THROW(run_text(add + "%b = atomic umax @data, 2\n store @own, %b"));
}

TEST(Races, SubgroupBarriersOrderActiveLanesTransitively) {
  const auto meet = [](int a, int b) {
    return fmt::format("block {{ %a = eq %i, {}\n %b = eq %i, {}\n %c = or %a, %b\n if %c {{ subgroup_barrier }} }}\n",
                       a, b);
  };
  EXPECT_NO_THROW(run_text(only(0, store) + meet(0, 1) + meet(1, 2) + only(2, load)));
  EXPECT_THAT(running(only(0, store) + meet(1, 2) + meet(0, 1) + only(2, load)), finds("data race"));
  EXPECT_THAT(running(only(0, store) + "subgroup_barrier\n" + only(32, load), {.size = "64"}), finds("data race"));
  EXPECT_THAT(running(load + "\n" + meet(0, 1) + meet(0, 3) + "block {\n" + only(0, store) + "}"),
              finds("invocation 2 of workgroup 0 reads"));
}

/// A straight program of accesses and barriers, and whether it races by the definition: each access is compared with
/// every earlier one.
class Model {
 public:
  static constexpr std::array invocations = {0, 1, 2, 32, 33};

  std::string body;
  bool races = false;

  void access(std::size_t who, std::uint32_t size, std::uint32_t byte, char kind) {
    const std::string place = fmt::format("@data[{}]", byte / size);
    if (kind == 'r') body += only(invocations[who], fmt::format("%v:i{} = load {}", 8 * size, place));
    if (kind == 'w') body += only(invocations[who], fmt::format("store {}, 1:i{}", place, 8 * size));
    if (kind == 'a') body += only(invocations[who], fmt::format("%v = exchange {}, 1:i{}", place, 8 * size));
    const Access now{((1U << size) - 1) << byte, kind};
    for (std::size_t i = 0; i < accesses_.size(); ++i)
      races |= !known_[who][i] && (accesses_[i].bytes & now.bytes) != 0 && (accesses_[i].kind != kind || kind == 'w');
    known_[who].set(accesses_.size());
    accesses_.push_back(now);
  }

  void barrier() {
    body += "barrier\n";
    share(0b11111);
  }

  /// Of some of the first three, or of the last two.
  void subgroup_barrier(std::uint32_t members) {
    body += fmt::format(
        "block {{ %bit = shl 1:i64, %wide\n %in = and %bit, {}:i64\n %on = ne %in, 0:i64\n"
        "if %on {{ subgroup_barrier }} }}\n",
        (members & 7) | std::uint64_t{members >> 3} << 32);
    share(members & 0b00111);
    share(members & 0b11000);
  }

 private:
  struct Access {
    std::uint32_t bytes;
    char kind;
  };

  void share(std::bitset<invocations.size()> members) {
    std::bitset<64> all;
    for (std::size_t i = 0; i < members.size(); ++i)
      if (members[i]) all |= known_[i];
    for (std::size_t i = 0; i < members.size(); ++i)
      if (members[i]) known_[i] = all;
  }

  std::vector<Access> accesses_;
  std::array<std::bitset<64>, invocations.size()> known_;  ///< The accesses that come before each one's next.
};

TEST(Races, AreFoundExactlyWhenTheDefinitionSaysSo) {
  fuzz::Random random(6);
  std::array<int, 2> outcomes = {};
  for (int trial = 0; trial < 3000; ++trial) {
    Model model;
    model.body = "%wide:i64 = zext %i\n";
    for (std::uint32_t step = random.between(2, 20); step > 0 && !model.races; --step) {
      if (random.percent(10)) model.barrier();
      if (random.percent(50)) model.subgroup_barrier(random.below(32));
      const char kind = random.one_of({'r', 'r', 'r', 'r', 'r', 'w', 'a'});
      const std::uint32_t size = 1U << random.between(kind == 'a' ? 2 : 0, 3);
      const std::uint32_t byte = random.below(8 / size) * size;
      model.access(random.below(trial % 2 == 0 ? 3 : 5), size, byte, kind);
    }
    ++outcomes[model.races ? 1 : 0];
    if (model.races) {
      ASSERT_THAT(running(model.body, {.size = "34"}), finds("data race")) << model.body;
    } else {
      ASSERT_NO_THROW(run_text(model.body, {.size = "34"})) << model.body;
    }
  }
  EXPECT_THAT(outcomes, testing::Each(testing::Gt(300)));
}

TEST(Barriers, ThoseThatReturnCountAsArrivedWithWhatTheyDid) {
  const std::string read = "barrier\n %v:i32 = load @tile[5]\n barrier\n store @data[%i], %v";
  for (const std::string& body : {fmt::format("%last = eq %i, 3\n if %last {{ {} }} else {{ {} }}", store, read),
                                  fmt::format("%rest = ne %i, 3\n if %rest {{ {} }} else {{ {} }}", read, store),
                                  fmt::format("block ^exit {{ {} {} }}", only(3, store + "\n break ^exit"), read)})
    EXPECT_THAT(run_text(body), testing::ElementsAre(1, 1, 1, 0));
}

TEST(Barriers, ThoseThatSkipOneAreNotOrderedAfterIt) {
  EXPECT_NO_THROW(run_text(only(0, store + "\n barrier") + only(1, load)));
  EXPECT_THAT(running(only(0, "barrier\n" + store) + only(1, load)), finds("data race"));
  EXPECT_THAT(running(only(0, "barrier\n" + store + "\n barrier") + only(1, load)), finds("data race"));
  EXPECT_THAT(running(only(0, "barrier") + only(1, store) + only(0, "barrier\n" + load)), finds("data race"));
}

TEST(Barriers, ThoseThatSkipOneMayReachNoOther) {
  EXPECT_THAT(running(only(2, "barrier") + "barrier"),
              finds("k.ir:12: divergent barrier: invocation 0 of workgroup 0 waits here",
                    "the barrier at k.ir:11, where invocation 2 of workgroup 0 waits"));
  EXPECT_THAT(running("%low = ult %i, 2\n if %low { barrier } else { barrier }", {.options = {.check_races = false}}),
              finds("divergent barrier"));
}

/// Five lines. The test that ends it counts as one more iteration.
std::string counted_loop(int trips) {
  return fmt::format(
      "loop ^l (%n = 0) {{\n %done = eq %n, {}\n if %done {{ break ^l }}\n %m = add %n, 1\n yield %m }}\n", trips);
}

TEST(StepLimit, IsForEachInvocation) {
  const Job job{.groups = {3, 1, 1}, .options = {.step_limit = 100}};
  EXPECT_NO_THROW(run_text(counted_loop(99), job));
  EXPECT_THAT(running(counted_loop(100), job), finds("k.ir:10: ", "invocation 0 of workgroup 0", "after 100 loop"));
}

TEST(StepLimit, NamesTheEndlessLoopOfANest) {
  const Job job{.options = {.step_limit = 1000}};
  EXPECT_THAT(running("loop {\n" + counted_loop(70) + "}", job), finds("k.ir:10: "));
  EXPECT_THAT(running("loop {\n" + counted_loop(-1) + "}", job), finds("k.ir:11: "));
}

TEST(StepLimit, HasADefaultAtAnySize) {
  EXPECT_THAT(running("loop { }", {.size = "1"}), finds("after 8388608 loop iterations"));
  EXPECT_THAT(running("loop { }", {.size = "1024"}), finds("after 32768 loop iterations"));
}

}  // namespace
}  // namespace samebits::reference
