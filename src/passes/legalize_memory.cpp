// Makes bindings words, and gives arrays elements that the shader has. An access whose guard holds is in bounds by now,
// so no address that matters can wrap.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "ir/access_run.hpp"
#include "passes/folder.hpp"
#include "passes/integer_pairs.hpp"
#include "passes/passes.hpp"
#include "passes/reinterpret.hpp"
#include "passes/shader_types.hpp"

namespace samebits::passes {
namespace {

using enum Op;

class MemoryLegalization : public Rewriter {
 public:
  MemoryLegalization(const Kernel& kernel, const Profile& profile, Images images)
      : Rewriter(kernel), profile_(profile), images_(images) {}

 private:
  /// Where less than a word lies.
  struct Field {
    Address word;
    Value shift;
  };

  [[nodiscard]] std::vector<Type> elements(Type type) const {
    return holders(profile_, type == Type::Bool ? Type::I32 : type);
  }

  void rewrite_body() override {
    for (Memory& memory : out.memories)
      if (!is_binding(memory.space)) retype(memory);
    Rewriter::rewrite_body();
  }

  void retype(Memory& array) {
    const std::vector<Type> types = elements(array.element);
    array.element = types[0];
    if (types.size() == 1) return;
    Builder preamble(out, out.preamble);
    array.length = Folder(preamble)(Mul, array.length, b.i32(2));
    for (const Bits bits : std::exchange(array.data, {}))
      array.data.insert(array.data.end(), {bits & all_ones(Type::I32), bits >> 32});
  }

  void rewrite(const Instruction& access) override {
    if (!is_access(access.op)) return copy(access);
    const Type type = in.accessed_type(access);
    if (access.op != Load && access.op != Store) return keep_atomic(access);
    const Memory& memory = in[access.attributes.memory];
    Address place = address(access);

    if (is_binding(memory.space) && (memory.space != Space::Image || images_ == Images::Buffers)) {
      if (byte_size(type) < 4) return access.op == Load ? load_field(access) : store_narrow(access);
      return byte_size(type) == 4 ? move_as(Type::I32, access, place) : move_as_pair(access, place);
    }
    if (is_binding(memory.space))
      return move_as(has_type(profile_, type) ? type : integer_type(bit_width(type)), access, place);
    const std::vector<Type> types = elements(type);
    if (types.size() == 2) return move_as_pair(access, place);
    const std::uint32_t growth = byte_size(types[0]) / byte_size(type);
    place.stride *= growth;
    place.offset *= growth;
    move_as(types[0], access, place);
  }

  void keep_atomic(const Instruction& atomic) {
    if (in.accessed_type(atomic) == Type::I64 && !(profile_.i64 && profile_.i64_atomics))
      throw Error(ErrorKind::BadInput,
                  fmt::format("a 64-bit atomic on '{}' needs the feature i64-atomics, which this target lacks",
                              in[atomic.attributes.memory].name),
                  in.source(b.location));
    copy(atomic);
  }

  /// The bit casts of a run wait for its last load, so that the loads stay adjacent.
  void give(const Instruction& load, Value bits) {
    loaded_.emplace_back(load.result(), bits);
    if (continues_run(in, load, *std::next(&load))) return;
    for (const auto& [result, word] : std::exchange(loaded_, {})) bind(result, reinterpret(b, word, in.type(result)));
  }

  Value stored(const Instruction& store, Type type) { return reinterpret(b, mapped(store.operands[2]), type); }

  void move_as(Type type, const Instruction& access, const Address& place) {
    if (access.op == Load) return give(access, b.load(type, place));
    b.store(place, stored(access, type));
  }

  void move_as_pair(const Instruction& access, const Address& low) {
    Address high = low;
    high.offset += 4;
    if (access.op == Load) return give(access, join(b, {b.load(Type::I32, low), b.load(Type::I32, high)}));
    const Pair words = split(b, stored(access, Type::I64));
    b.store(low, words.low);
    b.store(high, words.high);
  }

  Field field(const Instruction& access) {
    Address word = address(access);
    if (word.stride % 4 == 0) {
      const std::uint32_t byte = word.offset % 4;
      word.offset -= byte;
      return {word, b.i32(8 * byte)};
    }
    const Value byte = b(Add, b(Mul, word.index, b.i32(word.stride)), b.i32(word.offset));
    return {{word.memory, b(LShr, byte, b.i32(2)), 4, 0, word.guard}, b(Shl, b(And, byte, b.i32(3)), b.i32(3))};
  }

  void load_field(const Instruction& load) {
    const auto [word, shift] = field(load);
    give(load, b(LShr, b.load(Type::I32, word), shift));
  }

  void store_narrow(const Instruction& store) {
    if (merged_.contains(&store)) return;
    const auto run = whole_word(store);
    if (run.empty()) return store_field(store);

    Address word = address(store);
    Value any = word.guard;
    Value bits = b.i32(0);
    for (const Instruction& part : run) {
      const auto [place, shift] = field(part);
      word.guard = b(And, word.guard, place.guard);
      any = b(Or, any, place.guard);
      bits = b(Or, bits, b(Shl, stored(part, Type::I32), shift));
      merged_.insert(&part);
    }
    b.store(word, bits);
    // Guards part where a binding ends inside the word.
    b.when(b(Xor, any, word.guard), [&] {
      for (const Instruction& part : run) store_field(part);
    });
  }

  /// Other invocations may store to the rest of the word, or the same value here, so each bit changes at most once.
  void store_field(const Instruction& store) {
    const auto [word, shift] = field(store);
    const Value ones = b(Shl, stored(store, Type::I32), shift);
    const Value mask = b(Shl, b.i32(all_ones(in.accessed_type(store))), shift);
    b.atomic(Atomic, word, {b(Or, ones, b(Not, mask))}, And);
    b.atomic(Atomic, word, {ones}, Or);
  }

  /// The stores from this one on that fill a word, or none.
  [[nodiscard]] std::span<const Instruction> whole_word(const Instruction& store) const {
    if (store.attributes.stride % 4 != 0 || store.attributes.offset % 4 != 0) return {};
    const std::size_t count = 4 / byte_size(in.accessed_type(store));
    // A run ends before its region's terminator, so nothing past that is looked at.
    std::size_t length = 1;
    for (const Instruction* last = &store; length < count && continues_run(in, *last, last[1]); ++last) ++length;
    return {&store, length == count ? count : 0};
  }

  const Profile profile_;
  const Images images_;
  std::vector<std::pair<Value, Value>> loaded_;
  std::unordered_set<const Instruction*> merged_;
};

}  // namespace

Kernel legalize_memory(const Kernel& kernel, const Profile& profile, Images images) {
  return MemoryLegalization(kernel, profile, images).run();
}

}  // namespace samebits::passes
