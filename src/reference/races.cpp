// Finds data races, exactly, by keeping for each word of shared memory the accesses that a later one could race with.
#include "reference/races.hpp"

#include <fmt/format.h>

#include <bit>

#include "ir/limits.hpp"
#include "ir/order_dependence.hpp"
#include "ir/usage.hpp"

namespace samebits::reference {
namespace {

using ir::subgroup_size;

constexpr std::uint32_t word_bytes = 4;
constexpr std::size_t page_words = 1024;

static_assert(ir::limits::instructions < 1 << 23 && ir::limits::invocations / subgroup_size <= 1 << 5,
              "a record has room for every site and subgroup");

std::string deed(const ir::Instruction& access) {
  if (access.op == ir::Op::Load) return "reads";
  if (access.op == ir::Op::Store) return "writes";
  return fmt::format("does an atomic {} on", name(access.op == ir::Op::Atomic ? access.attributes.combine : access.op));
}

}  // namespace

bool RaceCheck::Manner::conflicts_with(const Manner& other) const {
  return kind != other.kind || kind == Write || (update && other.update && update != other.update);
}

RaceCheck::RaceCheck(const ir::Kernel& kernel, const Grid& grid, const Ordering& ordering)
    : kernel_(kernel), grid_(grid), ordering_(ordering) {
  const std::vector<bool> used = ir::used_values(kernel);
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(kernel);
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& access) {
    const ir::MemoryId memory = access.attributes.memory;
    if (!ir::is_access(access.op) || kernel[memory].space == ir::Space::Private || !uses[index(memory)].written) return;
    const ir::Type type = kernel.accessed_type(access);
    Manner manner{.kind = access.op == ir::Op::Load ? Manner::Read : Manner::Write};
    if (ir::is_atomic(access.op)) manner.kind = Manner::Atomic;
    if (access.op == ir::Op::Atomic && !used[index(access.result())]) manner.update = {access.attributes.combine, type};
    site_ids_[&access] = static_cast<SiteId>(sites_.size());
    sites_.push_back({&access, manner, byte_size(type)});
  });
}

std::optional<RaceCheck::SiteId> RaceCheck::site(const ir::Instruction& access) const {
  const auto found = site_ids_.find(&access);
  return found == site_ids_.end() ? std::nullopt : std::optional(found->second);
}

void RaceCheck::access(SiteId id, Invocation invocation, std::uint64_t byte) {
  const std::uint32_t size = sites_[ir::index(id)].size;
  // Accesses are aligned, so each covers whole words or lies within one.
  const Record access{.site = static_cast<std::uint32_t>(id),
                      .subgroup = invocation / subgroup_size,
                      .bytes = ((1U << std::min(size, word_bytes)) - 1) << byte % word_bytes,
                      .time = ordering_.now(),
                      .lanes = LaneMask{1} << invocation % subgroup_size};
  for (std::uint64_t word = byte / word_bytes; word * word_bytes < byte + size; ++word) add(access, invocation, word);
}

RaceCheck::Link& RaceCheck::list(ir::MemoryId memory, std::uint64_t word) {
  Shadow& shadow = shadows_[memory];
  if (word / page_words >= shadow.size()) shadow.resize(word / page_words + 1);
  std::vector<Link>& page = shadow[word / page_words];
  page.resize(page_words);
  return page[word % page_words];
}

void RaceCheck::add(const Record& access, Invocation invocation, std::uint64_t word) {
  const Site& site = sites_[access.site];
  const ir::MemoryId memory = site.instruction->attributes.memory;
  const bool is_fresh_in_each_workgroup = kernel_[memory].space == ir::Space::Workgroup;
  Link& head = list(memory, word);
  bool is_recorded = false;

  for (Link* link = &head; *link != 0;) {
    Record& earlier = records_[*link];
    const bool is_foreign = !ordering_.is_of_this_workgroup(earlier.time);
    if (is_foreign && is_fresh_in_each_workgroup) {
      earlier.lanes = 0;
    } else if ((earlier.bytes & access.bytes) != 0) {
      const Manner& manner = sites_[earlier.site].manner;
      const LaneMask ordered = ordering_.before(invocation, earlier.time, earlier.subgroup, earlier.lanes);
      if (ordered != earlier.lanes && manner.conflicts_with(site.manner))
        report(earlier, earlier.lanes & ~ordered, access, word);

      // Whatever would race with an access that comes before this one, and is no stronger, races with this one too.
      const bool is_alike = manner == site.manner;
      if ((is_alike || site.manner.kind == Manner::Write) && (earlier.bytes & ~access.bytes) == 0)
        earlier.lanes &= ~ordered;
      // Whatever would race with this one races with a like access of an earlier workgroup too.
      is_recorded |= is_foreign && is_alike && (access.bytes & ~earlier.bytes) == 0;
      if (earlier.site == access.site && earlier.subgroup == access.subgroup && earlier.bytes == access.bytes &&
          earlier.time == access.time) {
        earlier.lanes |= access.lanes;
        is_recorded = true;
      }
    }
    if (earlier.lanes == 0) {
      remove(*link);
    } else {
      link = &earlier.next;
    }
  }
  if (is_recorded) return;

  if (free_ == 0) {
    free_ = static_cast<Link>(records_.size());
    records_.emplace_back();
  }
  const Link link = std::exchange(free_, records_[free_].next);
  records_[link] = access;
  records_[link].next = std::exchange(head, link);
}

void RaceCheck::remove(Link& link) {
  const Link removed = std::exchange(link, records_[link].next);
  records_[removed].next = std::exchange(free_, removed);
}

void RaceCheck::report(const Record& earlier, LaneMask lanes, const Record& access, std::uint64_t word) const {
  const auto who = [&](const Record& record, LaneMask among) {
    return grid_.name(record.subgroup * subgroup_size + std::countr_zero(among), ordering_.workgroup_at(record.time));
  };
  const ir::Instruction& first = *sites_[earlier.site].instruction;
  const ir::Instruction& second = *sites_[access.site].instruction;
  const ir::Memory& memory = kernel_[second.attributes.memory];
  const std::uint64_t byte = word * word_bytes + std::countr_zero<unsigned>(earlier.bytes & access.bytes);
  const std::string place = is_binding(memory.space) ? fmt::format("byte {}", byte)
                                                     : fmt::format("element {}", byte / byte_size(memory.element));
  throw Error(ErrorKind::Finding,
              fmt::format("data race on {} of {} memory '{}': {} {} it here, and {} {} it at {}. {}{}", place,
                          name(memory.space), memory.name, who(access, access.lanes), deed(second), who(earlier, lanes),
                          deed(first), line_of(kernel_, first),
                          ir::is_atomic(first.op) && ir::is_atomic(second.op) ? "The two do not commute. " : "",
                          ordering_.is_of_this_workgroup(earlier.time) ? "No barrier orders them"
                                                                       : "Nothing can order two workgroups"),
              kernel_.source(second.location));
}

}  // namespace samebits::reference
