// Finds data races, exactly, by keeping for each word of shared memory the accesses that a later one could race with.
#pragma once

#include <deque>
#include <unordered_map>

#include "reference/ordering.hpp"

namespace samebits::reference {

class RaceCheck {
 public:
  /// An instruction that accesses shared memory.
  enum class SiteId : std::uint32_t {};

  RaceCheck(const ir::Kernel& kernel, const Grid& grid, const Ordering& ordering);

  /// Nothing for an access that cannot race, because its memory is private or never written.
  [[nodiscard]] std::optional<SiteId> site(const ir::Instruction& access) const;
  /// Throws a Finding if the access, which is inside its memory, races with an earlier one.
  void access(SiteId id, Invocation invocation, std::uint64_t byte);

 private:
  /// All that decides what an access conflicts with.
  struct Manner {
    enum Kind : std::uint8_t { Read, Write, Atomic };
    /// Of an `atomic` whose result is unused. Two of them commute if these are equal.
    using Update = std::pair<ir::Op, ir::Type>;

    Kind kind = Read;
    std::optional<Update> update;

    bool operator==(const Manner&) const = default;
    [[nodiscard]] bool conflicts_with(const Manner& other) const;
  };

  struct Site {
    const ir::Instruction* instruction;
    Manner manner;
    std::uint32_t size;
  };

  /// An index into `records_`. Zero ends a list.
  using Link = std::uint32_t;

  /// That some lanes of a subgroup accessed some bytes of a word, at one site and time.
  struct Record {
    std::uint32_t site : 23;
    std::uint32_t subgroup : 5;
    std::uint32_t bytes : 4;
    Time time;
    LaneMask lanes;
    Link next;
  };

  /// The list of each word of a memory, in pages that are empty until touched.
  using Shadow = std::vector<std::vector<Link>>;

  Link& list(ir::MemoryId memory, std::uint64_t word);
  void add(const Record& access, Invocation invocation, std::uint64_t word);
  /// Moves the record that `link` points to into the free list.
  void remove(Link& link);
  [[noreturn]] void report(const Record& earlier, LaneMask lanes, const Record& access, std::uint64_t word) const;

  const ir::Kernel& kernel_;
  const Grid& grid_;
  const Ordering& ordering_;
  std::vector<Site> sites_;
  std::unordered_map<const ir::Instruction*, SiteId> site_ids_;
  std::unordered_map<ir::MemoryId, Shadow> shadows_;
  std::deque<Record> records_{1};
  Link free_ = 0;
};

}  // namespace samebits::reference
