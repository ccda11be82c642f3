// The cache gives the right value or none, whatever has happened to its folder.
#include "devices/cache/cache.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "devices/cache/build_id.hpp"
#include "devices/cache/record.hpp"
#include "fixtures/scratch.hpp"

namespace samebits::devices {
namespace {

namespace fs = std::filesystem;
using fixtures::ScopedVariable;

class CacheTest : public testing::Test {
 protected:
  /// Whether the value had to be made.
  static bool misses(const Cache& cache, const Cache::Key& key, const std::string& value = "value") {
    bool was_made = false;
    EXPECT_EQ(cache.fetch(key, [&] { return was_made = true, value; }), value);
    return was_made;
  }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.path()))
      if (entry.is_regular_file()) found.push_back(entry);
    return found;
  }

  fixtures::ScratchFolder scratch;
  Cache cache{scratch.path()};
};

TEST_F(CacheTest, MakesAValueOnce) {
  for (const std::string& value : {std::string(), std::string("a\0\r\n\xff", 5)}) {
    EXPECT_TRUE(misses(cache, {value}, value));
    EXPECT_FALSE(misses(Cache(scratch.path()), {value}, value));
  }
}

TEST_F(CacheTest, KeepsThePartsOfAKeyApart) {
  for (const Cache::Key& key : std::vector<Cache::Key>{{"ab", "c"}, {"a", "bc"}, {"abc"}, {"abc", ""}})
    EXPECT_TRUE(misses(cache, key));
}

TEST_F(CacheTest, KeepsNothingOfAFailure) {
  EXPECT_THROW(cache.fetch({"key"}, []() -> std::string { throw std::range_error("no"); }), std::range_error);
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(CacheTest, ReplacesAnEntryThatIsDamagedAnywhere) {
  misses(cache, {"key"});
  const fs::path entry = files().at(0);
  const std::string whole = scratch.read(entry);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i), whole + whole[i]}) {
      scratch.write(entry, damaged);
      ASSERT_TRUE(misses(cache, {"key"})) << i;
      ASSERT_FALSE(misses(cache, {"key"})) << i;
    }
  }
}

TEST_F(CacheTest, RejectsTheEntryOfAnotherKey) {
  misses(cache, {"one"}, "1");
  misses(cache, {"two"}, "2");
  const std::vector<fs::path> entries = files();
  const std::string first = scratch.read(entries.at(0));
  scratch.write(entries.at(0), scratch.read(entries.at(1)));
  scratch.write(entries.at(1), first);
  EXPECT_TRUE(misses(cache, {"one"}, "1"));
  EXPECT_TRUE(misses(cache, {"two"}, "2"));
}

TEST_F(CacheTest, WorksWithoutAFolderThatItCanWrite) {
  const Cache blocked(scratch.write("a file", "") / "cache");
  EXPECT_TRUE(misses(blocked, {"key"}));
  EXPECT_TRUE(misses(blocked, {"key"}));
}

TEST_F(CacheTest, StaysWithinItsCapacityAndSparesOtherFiles) {
  constexpr std::uint64_t capacity = 512 << 10;
  const Cache small(scratch.path(), capacity);
  const std::string value(8000, 'x');
  for (const char digit : std::string("0123456789abcdef")) scratch.write(std::string{digit} + "/notes.entry", "");
  for (int i = 0; i < 400; ++i) misses(small, {std::to_string(i)}, value);

  std::uint64_t total = 0;
  for (const fs::path& file : files()) total += fs::file_size(file);
  EXPECT_THAT(total, testing::AllOf(testing::Le(capacity), testing::Gt(capacity / 2)));
  EXPECT_EQ(std::ranges::count(files(), "notes.entry", &fs::path::filename), 16);
}

TEST_F(CacheTest, EvictsWhatWasUsedLongestAgo) {
  const Cache small(scratch.path(), 512 << 10);
  const std::string value(8000, 'x');
  misses(small, {"favourite"}, value);
  for (int i = 0; i < 200; ++i) {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    ASSERT_FALSE(misses(small, {"favourite"}, value));
    misses(small, {std::to_string(i)}, value);
  }
}

TEST_F(CacheTest, ServesManyProcessesAtOnce) {
  // The keys do not all fit, so entries are written, read and evicted at the same time.
  const auto work = [&] {
    const Cache shared(scratch.path(), 1 << 20);
    for (int i = 0; i < 150; ++i) {
      const std::string value(30'000 + i % 50, static_cast<char>(i % 50));
      if (shared.fetch({std::to_string(i % 50)}, [&] { return std::string(value); }) != value) return 1;
    }
    return 0;
  };
  std::vector<pid_t> children;
  while (children.size() < 16)
    if (children.emplace_back(fork()) == 0) _exit(work());
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  ASSERT_THAT(files(), testing::Not(testing::IsEmpty()));
  for (const fs::path& file : files()) EXPECT_EQ(file.extension(), ".entry");
}

TEST_F(CacheTest, FindsItsFolderInTheEnvironment) {
  const auto expect_in = [&](const fs::path& folder) {
    EXPECT_TRUE(misses(Cache::from_environment(), {"key"}));
    EXPECT_FALSE(misses(Cache(scratch.path() / folder), {"key"}));
  };
  const ScopedVariable home("HOME", scratch.path());
  const ScopedVariable no_caches("XDG_CACHE_HOME", std::nullopt);
  const ScopedVariable no_choice("SAMEBITS_CACHE", std::nullopt);
  expect_in(".cache/samebits");
  const ScopedVariable caches("XDG_CACHE_HOME", scratch.path() / "caches");
  expect_in("caches/samebits");
  const ScopedVariable choice("SAMEBITS_CACHE", scratch.path() / "chosen");
  expect_in("chosen");

  const ScopedVariable off("SAMEBITS_CACHE", "off");
  EXPECT_TRUE(misses(Cache::from_environment(), {"key"}));
  EXPECT_TRUE(misses(Cache::from_environment(), {"key"}));
}

TEST(BuildId, IsTheSha1ThatTheLinkerWrote) {
  ASSERT_EQ(build_id().size(), 20);
  const std::string note = std::string("GNU\0", 4).append(build_id());
  EXPECT_NE(fixtures::read_file("/proc/self/exe").find(note), std::string::npos);
}

TEST(Record, GivesBackItsFields) {
  const std::vector<std::string_view> fields = {"", "one", std::string_view("\0\0", 2), ""};
  EXPECT_EQ(unpack(pack(fields)), fields);
}

}  // namespace
}  // namespace samebits::devices
