// Walks the calls of a module before any is inlined.
#include <algorithm>

#include "frontend/control_flow.hpp"
#include "ir/limits.hpp"

namespace samebits::frontend {
namespace {

class CallGraph {
 public:
  explicit CallGraph(Importer& in) : in_(in) {}

  std::vector<const Function*> order;

  /// The instructions of a function with its calls inlined.
  std::uint64_t visit(Id id, std::uint32_t depth) {
    const auto [entry, is_new] = sizes_.try_emplace(id, in_progress);
    if (!is_new && entry->second == in_progress) in_.b.refuse_feature("recursion");
    if (!is_new) return entry->second;
    if (depth > ir::limits::nesting) in_.b.refuse_nesting();

    const Function& function = in_.module.functions.at(id);
    if (function.first_block == 0) in_.b.refuse("a function is called that has no body");
    std::uint64_t size = function.instructions.size();
    for (const Instruction& call : function.instructions) {
      if (call.op != spv::Op::OpFunctionCall) continue;
      in_.b.location = call.location;
      size += visit(call[0], depth + 1);
      if (size > ir::limits::instructions) in_.b.refuse_size();
    }
    order.push_back(&function);
    return entry->second = size;
  }

 private:
  static constexpr std::uint64_t in_progress = 0;

  Importer& in_;
  std::map<Id, std::uint64_t> sizes_;
};

}  // namespace

std::vector<const Function*> reachable_functions(Importer& in, Id root) {
  CallGraph graph(in);
  graph.visit(root, 0);
  in.b.location = {};
  return std::move(graph.order);
}

}  // namespace samebits::frontend
