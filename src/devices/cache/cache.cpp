// The cache on disk. An entry is the file FOLDER/h/hash.entry: a checksum of its name and value, then the value.
//
// Nothing is locked. An entry appears by rename, so a reader sees all of it or none; two writers of one key write
// equally good values; and whatever a crash or a full disk leaves behind fails the checksum.
#include "devices/cache/cache.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>

#include "devices/blake3.hpp"
#include "devices/cache/build_id.hpp"
#include "devices/cache/record.hpp"

namespace samebits::devices {
namespace {

namespace fs = std::filesystem;

/// Entries are spread over subfolders by their first digit, and each is bounded by itself, so a store lists few files.
constexpr std::uint64_t subfolders = 16;
constexpr std::size_t hash_digits = 64;
constexpr std::uint64_t disk_block = 4096;

fs::path entry_path(const fs::path& folder, const Cache::Key& key) {
  const std::string hash = Blake3().add(pack({"samebits cache", build_id()})).add(pack(key)).digest().hex();
  return folder / hash.substr(0, 1) / (hash + ".entry");
}

/// The user may have pointed us at a folder that holds other things.
bool is_ours(const fs::path& file) {
  return file.stem().native().size() >= hash_digits && (file.extension() == ".entry" || file.extension() == ".draft");
}

std::string checksum(const fs::path& entry, std::string_view value) {
  return Blake3().add(entry.filename().native()).add(value).digest().hex();
}

/// Removes the files that were used longest ago, until the rest fit.
void trim(const fs::path& subfolder, std::uint64_t capacity) {
  struct File {
    fs::file_time_type used;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator file(subfolder, error); file != fs::directory_iterator(); file.increment(error)) {
    if (!is_ours(*file)) continue;
    const std::uint64_t bytes = file->file_size(error);
    if (!error) files.push_back({file->last_write_time(error), std::max(bytes, disk_block), file->path()});
  }
  std::ranges::sort(files, std::greater(), &File::used);
  std::uint64_t total = 0;
  for (const File& file : files) {
    total += file.bytes;
    if (total > capacity) fs::remove(file.path, error);
  }
}

fs::path variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Cache Cache::from_environment() {
  const fs::path chosen = variable("SAMEBITS_CACHE");
  if (chosen == "off" || build_id().empty()) return {};
  if (!chosen.empty()) return Cache(chosen);
  if (const fs::path caches = variable("XDG_CACHE_HOME"); caches.is_absolute()) return Cache(caches / "samebits");
  if (const fs::path home = variable("HOME"); home.is_absolute()) return Cache(home / ".cache" / "samebits");
  return {};
}

std::string Cache::fetch(const Key& key, const std::function<std::string()>& make) const {
  if (std::optional<std::string> kept = load(key)) return *std::move(kept);
  std::string value = make();
  store(key, value);
  return value;
}

std::optional<std::string> Cache::load(const Key& key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path entry = entry_path(folder_, key);
  std::error_code error;
  const std::uint64_t bytes = fs::file_size(entry, error);
  if (error || bytes < hash_digits || bytes > capacity_) return std::nullopt;

  std::string stated(hash_digits, '\0');
  std::string value(bytes - hash_digits, '\0');
  std::ifstream file(entry, std::ios::binary);
  file.read(stated.data(), std::ssize(stated)).read(value.data(), std::ssize(value));
  if (!file || stated != checksum(entry, value)) return std::nullopt;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
  return value;
}

void Cache::store(const Key& key, std::string_view value) const {
  if (folder_.empty() || value.size() > capacity_ / subfolders) return;
  const fs::path entry = entry_path(folder_, key);
  const fs::path draft =
      fs::path(entry).replace_extension(fmt::format("{}-{}.draft", getpid(), std::random_device()()));
  std::error_code error;
  fs::create_directories(entry.parent_path(), error);

  std::ofstream file(draft, std::ios::binary);
  file << checksum(entry, value) << value;
  file.close();
  if (file) fs::rename(draft, entry, error);
  fs::remove(draft, error);
  trim(entry.parent_path(), capacity_ / subfolders);
}

}  // namespace samebits::devices
