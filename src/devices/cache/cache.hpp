// Keeps the results of compilers on disk, by the content of what went in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace samebits::devices {

/// Any number of threads and processes may share a folder. Whatever goes wrong with it costs a compile and no more.
class Cache {
 public:
  /// All that decides a value. The identity of this build of samebits is added to it.
  using Key = std::vector<std::string_view>;

  static constexpr std::uint64_t default_capacity = std::uint64_t{512} << 20;

  /// One that keeps nothing.
  Cache() = default;
  explicit Cache(std::filesystem::path folder, std::uint64_t capacity = default_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// The user's: $SAMEBITS_CACHE ("off" for none), or else samebits/ in $XDG_CACHE_HOME or in ~/.cache.
  static Cache from_environment();

  /// The bytes that are kept under `key`; failing that, those that `make` returns, which are then kept.
  std::string fetch(const Key& key, const std::function<std::string()>& make) const;

  /// The two halves of `fetch`, for a value that can go stale.
  [[nodiscard]] std::optional<std::string> load(const Key& key) const;
  void store(const Key& key, std::string_view value) const;

 private:
  std::filesystem::path folder_;
  std::uint64_t capacity_ = 0;
};

}  // namespace samebits::devices
