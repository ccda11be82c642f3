// Subgroups through workgroup memory, at two barriers for each operation. The whole workgroup must take part.
//
// A reduction or a scan takes two rounds: each invocation combines four values, and then eight of those results, in the
// tree that the shuffles would make. The rounds use different arrays, so the barrier of one frees the array of the
// other.
#include "passes/folder.hpp"
#include "passes/passes.hpp"
#include "passes/reinterpret.hpp"

namespace samebits::passes {
namespace {

using enum Op;

constexpr std::uint32_t quad = 4;

class SubgroupEmulation : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  /// An array with an element for every `spacing` invocations.
  struct Board {
    std::string_view name;
    std::uint32_t spacing;
  };
  static constexpr Board operands = {"sb_lanes", 1};
  static constexpr Board quads = {"sb_quads", quad};
  static constexpr Board prefixes = {"sb_prefixes", 1};

  void rewrite_body() override {
    index_ = b.query(LocalIndex);
    lane_ = b(URem, index_, b.i32(subgroup_size));
    invocations_ = sizes_(Mul, sizes_(Mul, out.workgroup_size[0], out.workgroup_size[1]), out.workgroup_size[2]);
    Rewriter::rewrite_body();
  }

  void rewrite(const Instruction& instruction) override {
    const Values x = mapped(instruction.operands);
    const Attributes& attributes = instruction.attributes;
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    switch (instruction.op) {
      case SubgroupId: return give(b(UDiv, index_, b.i32(subgroup_size)));
      case SubgroupLane: return give(lane_);
      case SubgroupBarrier: return barrier();
      case Shuffle: return give(shuffle(x[0], x[1]));
      case Ballot: return give(reduce(Or, b(Select, x[0], b(Shl, b.i32(1), lane_), b.i32(0)), subgroup_size));
      case Reduce: return give(reduce(attributes.combine, x[0], attributes.number));
      case Scan: {
        const Value partial = scan_round(operands, attributes.combine, x[0], 1, quad);
        return give(scan_round(prefixes, attributes.combine, partial, quad, subgroup_size));
      }
      default: return copy(instruction, x);
    }
  }

  void barrier() { b.emit(Barrier); }

  /// Shows `x` to the workgroup, and gives the address of this invocation's element.
  Address post(Board board, Value x) {
    const Type word = bit_width(b.type(x)) > 32 ? Type::I64 : Type::I32;
    const Value spacing = b.i32(board.spacing);
    const auto [array, is_new] = arrays_.try_emplace({board.name, word});
    if (is_new) {
      const Value length = sizes_(UDiv, sizes_(Add, invocations_, b.i32(board.spacing - 1)), spacing);
      array->second = b.array(std::string(board.name), Space::Workgroup, word, length);
    }
    const Address own = b.element(array->second, word, b(UDiv, index_, spacing));
    Address first = own;
    if (board.spacing > 1) first.guard = b(Eq, b(URem, index_, spacing), b.i32(0));
    b.store(first, reinterpret(b, x, word));
    barrier();
    return own;
  }

  Value read(Type type, const Address& place) { return reinterpret(b, b.load(out[place.memory].element, place), type); }

  /// A lane past the end of the workgroup is past the end of the array, and so gives zero.
  Value shuffle(Value x, Value lane) {
    Address place = post(operands, x);
    const Value first = b(Mul, b(UDiv, index_, b.i32(subgroup_size)), b.i32(subgroup_size));
    place.index = b(Add, first, b(URem, lane, b.i32(subgroup_size)));
    place.guard = b(ULt, lane, b.i32(subgroup_size));
    const Value moved = read(b.type(x), place);
    barrier();
    return moved;
  }

  Value reduce(Op combine, Value x, std::uint32_t cluster) {
    if (cluster == 1) return x;
    x = reduce_round(operands, combine, x, std::min(cluster, quad));
    if (cluster > quad) return reduce_round(quads, combine, x, cluster);
    barrier();
    return x;
  }

  /// Every combination is commutative, so all lanes of a cluster can use the order of its first.
  Value reduce_round(Board board, Op combine, Value x, std::uint32_t cluster) {
    const Type type = b.type(x);
    const Value neutral = b.constant(type, neutral_value(combine, type).value());
    Address place = post(board, x);
    const std::uint32_t element_bytes = place.stride;
    place.index = b(UDiv, index_, b.i32(cluster));
    place.stride *= cluster / board.spacing;
    const Value first = b(Mul, place.index, b.i32(cluster));
    Values terms;
    for (std::uint32_t lane = 0; lane < cluster; lane += board.spacing, place.offset += element_bytes) {
      const Value exists = b(ULt, b(Add, first, b.i32(lane)), invocations_);
      terms.push_back(b(Select, exists, read(type, place), neutral));
    }
    return fold_tree(terms, [&](Value near, Value far, std::uint32_t) { return b(combine, near, far); });
  }

  /// The steps of a scan for the distances from `least` up to half of `end`.
  Value scan_round(Board board, Op combine, Value x, std::uint32_t least, std::uint32_t end) {
    Address place = post(board, x);
    Values terms = {x};
    for (std::uint32_t distance = least; distance < end; distance += least) {
      place.index = b(Sub, index_, b.i32(distance));
      terms.push_back(read(b.type(x), place));
    }
    return fold_tree(terms, [&](Value near, Value far, std::uint32_t position) {
      const Value combined = b(combine, far, near);
      return b(Select, b(ULt, lane_, b.i32(position * least)), near, combined);
    });
  }

  /// Merges neighbours, then neighbouring pairs, and so on. `merge` also learns the position of its second term.
  static Value fold_tree(Values terms, const auto& merge) {
    for (std::uint32_t gap = 1; gap < terms.size(); gap *= 2)
      for (std::uint32_t i = 0; i < terms.size(); i += 2 * gap) terms[i] = merge(terms[i], terms[i + gap], i + gap);
    return terms[0];
  }

  Builder preamble_{out, out.preamble};
  Folder sizes_{preamble_};
  std::map<std::pair<std::string_view, Type>, MemoryId> arrays_;
  Value index_ = {};
  Value lane_ = {};
  Value invocations_ = {};
};

}  // namespace

Kernel emulate_subgroups(const Kernel& kernel) { return SubgroupEmulation(kernel).run(); }

}  // namespace samebits::passes
