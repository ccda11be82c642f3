// Rewrites the bindings, queries and constant arrays of a lowered kernel.
#include "devices/vulkan/hosting.hpp"

#include <algorithm>
#include <set>

#include "devices/cut_loops.hpp"
#include "devices/vulkan/pipeline.hpp"
#include "passes/rewriter.hpp"

namespace samebits::devices::vulkan {
namespace {

using namespace ir;
using Of = Fact::Kind;

class Hosting : public passes::Rewriter {
 public:
  Hosting(const Kernel& kernel, const Hardware& hardware)
      : Rewriter(kernel),
        push_(static_cast<MemoryId>(in.memories.size())),
        annex_(static_cast<MemoryId>(index(push_) + 1)) {
    interface_.facts.resize(first_group_word);  // The writer wants a zero first.
    interface_.facts.push_back({Of::FirstGroup});
    interface_.annex.resize(vector_words);
    for_each_instruction(in, [&](const Instruction& each) {
      watches_loops_ |= hardware.cuts_loops_short && (each.op == Op::Loop || each.op == Op::Clear);
      if (is_access(each.op) && is_accessed_.insert(each.attributes.memory).second) place_table(each.attributes.memory);
    });
    for (std::size_t axis = 0; axis < 3; ++axis)
      flattens_ |= in.number(in.workgroup_size[axis]) > hardware.limits.maxComputeWorkGroupSize[axis];
  }

  Hosted host() {
    Kernel kernel = run();
    kernel.entry = "main";
    const Value one = kernel.constant(Type::I32, 1);
    if (flattens_) kernel.workgroup_size = {kernel.constant(Type::I32, in.invocations()), one, one};

    const auto next_binding = [&] { return static_cast<std::uint32_t>(interface_.arguments.size()); };
    for (std::uint32_t n = 0; n < in.memories.size() && is_binding(in.memories[n].space); ++n) {
      kernel.memories[n].space = Space::Storage;
      kernel.memories[n].binding = {.number = next_binding(), .writable = in.memories[n].is_writable()};
      if (is_accessed_.contains(MemoryId{n})) interface_.arguments.push_back(n);
    }
    kernel.add({.name = "dispatch", .space = Space::Push, .binding = {.fixed_bytes = 4 * push_words}});
    kernel.add(
        {.name = "annex", .space = Space::Storage, .binding = {.number = next_binding(), .writable = watches_loops_}});
    if (!watches_loops_ && tables_.empty() && interface_.facts.size() <= push_words) interface_.annex.clear();
    return {std::move(kernel), std::move(interface_)};
  }

 private:
  static constexpr std::size_t vector_words = 4;

  /// A driver may copy a constant array for each invocation. In a buffer, all share it.
  void place_table(MemoryId id) {
    const ir::Memory& table = in[id];
    if (table.space != Space::Constant || byte_size(table.element) != 4) return;
    std::vector<std::uint32_t>& annex = interface_.annex;
    tables_[id] = 4 * annex.size();
    annex.insert(annex.end(), table.data.begin(), table.data.end());
    annex.resize((annex.size() + vector_words - 1) / vector_words * vector_words);
  }

  Value fact(const Fact& wanted) {
    std::vector<Fact>& facts = interface_.facts;
    const std::size_t place = std::ranges::find(facts, wanted) - facts.begin();
    if (place == facts.size()) facts.push_back(wanted);
    const bool is_pushed = place < push_words;
    const std::size_t word = is_pushed ? place : interface_.annex.size() + place - push_words;
    return b.load(Type::I32, b.element(is_pushed ? push_ : annex_, Type::I32, b.constant(Type::I32, word)));
  }

  Value flat_local_id(std::uint32_t axis) {
    Value id = b.query(Op::LocalIndex);
    for (std::uint32_t faster = 0; faster < axis; ++faster) id = b(Op::UDiv, id, mapped(in.workgroup_size[faster]));
    return b(Op::URem, id, mapped(in.workgroup_size[axis]));
  }

  void rewrite(const Instruction& instruction) override {
    const Attributes& at = instruction.attributes;
    const auto argument = static_cast<std::uint32_t>(at.memory);
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    switch (instruction.op) {
      case Op::GroupId: {
        if (at.number != 0) break;
        const Value first = fact({Of::FirstGroup});
        return give(b(Op::Add, first, b.query(Op::GroupId, at.number)));
      }
      case Op::GroupCount: return give(fact({Of::GroupCount, 0, at.number}));
      case Op::Size: return give(fact({Of::Size, argument}));
      case Op::ImageShape: return give(fact({Of::ImageShape, argument, at.number}));
      case Op::LocalId: return flattens_ ? give(flat_local_id(at.number)) : copy(instruction);
      case Op::Load: {
        if (!tables_.contains(at.memory)) break;
        Address place = address(instruction);
        place.memory = annex_;
        place.offset += tables_[at.memory];
        return give(b.load(in.accessed_type(instruction), place));
      }
      default: break;
    }
    copy(instruction);
  }

  void rewrite_body() override {
    inline_region(in.body);
    if (watches_loops_) watch_loops(b, fact({Of::Zero}), b.element(annex_, Type::I32, b.i32(0)));
  }

  const MemoryId push_;
  const MemoryId annex_;
  Interface interface_;
  std::set<MemoryId> is_accessed_;
  std::map<MemoryId, std::uint32_t> tables_;  // their offsets in the annex
  bool watches_loops_ = false;
  bool flattens_ = false;
};

}  // namespace

Hosted host(const Kernel& lowered, const Hardware& hardware) { return Hosting(lowered, hardware).host(); }

}  // namespace samebits::devices::vulkan
