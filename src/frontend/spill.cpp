// Finds the values that escape their regions, and stores and loads them.
#include "frontend/spill.hpp"

#include <unordered_map>

#include "ir/builder.hpp"

namespace samebits::frontend {
namespace {

class Spiller {
 public:
  explicit Spiller(ir::Kernel& kernel) : kernel_(kernel), has_expired_(kernel.value_count()) {}

  /// A definition comes before its uses, so a value escapes if it is used once its region has ended.
  void load_escaped(ir::Region& region) {
    rebuild(region, [&](ir::Builder& b, ir::Instruction& instruction) {
      for (ir::Value& operand : instruction.operands) {
        if (!has_expired_[ir::index(operand)]) continue;
        const auto [entry, is_new] = variables_.try_emplace(operand);
        if (is_new) entry->second = b.variable("value", b.type(operand));
        operand = b.load(b.type(operand), entry->second);
      }
      for (ir::Region& inner : instruction.regions) load_escaped(inner);
      b.append(std::move(instruction));
    });
    has_expired_.resize(kernel_.value_count());
    for (const ir::Instruction& instruction : region.instructions)
      for (const ir::Value result : instruction.results) has_expired_[ir::index(result)] = true;
  }

  void store_escaping(ir::Region& region) {
    if (variables_.empty()) return;
    rebuild(region, [&](ir::Builder& b, ir::Instruction& instruction) {
      for (ir::Region& inner : instruction.regions) store_escaping(inner);
      const ir::Values results = instruction.results;
      b.append(std::move(instruction));
      for (const ir::Value result : results)
        if (const auto found = variables_.find(result); found != variables_.end()) b.store(found->second, result);
    });
  }

 private:
  void rebuild(ir::Region& region, auto&& emit) {
    std::vector<ir::Instruction> old = std::exchange(region.instructions, {});
    region.instructions.reserve(old.size());
    ir::Builder b(kernel_, region);
    for (ir::Instruction& instruction : old) {
      b.location = instruction.location;
      emit(b, instruction);
    }
  }

  ir::Kernel& kernel_;
  std::vector<bool> has_expired_;
  std::unordered_map<ir::Value, ir::Address> variables_;
};

}  // namespace

void spill_escaping_values(ir::Kernel& kernel, ir::Region& body) {
  Spiller spiller(kernel);
  spiller.load_escaped(body);
  spiller.store_escaping(body);
}

}  // namespace samebits::frontend
