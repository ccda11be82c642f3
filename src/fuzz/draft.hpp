// A random kernel in the making: its builder, and the values that the next instruction may use.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "fuzz/generator.hpp"
#include "fuzz/random.hpp"
#include "ir/builder.hpp"

namespace samebits::fuzz {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;

/// A uniform value is the same for all running invocations of a workgroup, so a barrier may depend on it.
enum class Spread : std::uint8_t { Any, Uniform };

/// What one kernel is about. Leaving most features out of each kernel finds more than putting all of them into every
/// one (Groce and others, "Swarm testing", 2012).
struct Theme {
  explicit Theme(Random& random);

  std::array<std::uint32_t, 3> workgroup_size = {};
  ir::Groups groups = {};
  std::vector<Type> types;  ///< Those that it prefers: i32, then its main type, and never bool.
  std::uint32_t edge_percent;
  std::uint32_t control_percent;
  bool elementary;
  bool subgroups;
  bool barriers;
  bool atomics;
  bool returns;
  bool routines;
  bool specializations;

  [[nodiscard]] std::uint32_t invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
  [[nodiscard]] std::uint32_t all_invocations() const { return invocations() * groups[0] * groups[1] * groups[2]; }
};

/// Some values that a value might have. They are only a guess, which steers the choice of operations and thresholds
/// away from results that are always the same and from branches that nobody takes.
using Samples = std::array<ir::Bits, 6>;

/// Whether a value is likely to say little about what it came from, as x - x does.
bool is_dull(Type type, Samples samples);

class Draft {
 public:
  Draft(std::uint64_t seed, ir::Kernel& kernel) : random(seed), theme(random), b(kernel, kernel.body) {}

  Random random;
  const Theme theme;
  ir::Builder b;
  /// Whether instructions go into a routine or the preamble, which cannot ask who runs them.
  bool is_pure = false;

  Type any_type();
  ir::Bits bits(Type type);
  Value constant(Type type) { return b.constant(type, bits(type)); }
  /// A new one, with these bits as its default.
  Value specialization(Type type, ir::Bits bits);

  /// These build as the Builder does, and keep track of spread.
  Value apply(Op op, const Values& operands, ir::Attributes attributes = {});
  Value convert(Op op, Type to, Value operand);
  Value query(Op op, std::uint32_t axis = 0);
  Value apply(Op op, Value operand, std::uint32_t number) { return apply(op, {operand, b.i32(number)}); }
  /// Some function of the value, of any other type.
  Value as(Type type, Value value);

  /// Its samples are zero where the index is likely to be past `bytes`.
  Value load(Type type, const ir::Address& address, std::uint32_t bytes);
  /// A comparison of a number with a threshold that is likely to split its values.
  Value split(Value value);

  Samples samples(Value value);
  /// Of an operation that has not been built yet.
  Samples samples(Op op, ir::Typing typing, const Values& operands);

  [[nodiscard]] bool is_uniform(Value value) const { return !varying_.contains(value); }
  /// Marks a value as varying, or as varying if any of `sources` is.
  Value varying(Value value);
  Value derived(Value value, const Values& sources);

  /// Makes a value available until the end of the current scope. It is pending until something picks it.
  void offer(Value value) { offers_.push_back({value, true, is_dull(b.type(value), samples(value))}); }
  /// Likewise for a value that need not reach the output.
  void mention(Value value) { offers_.push_back({value, false, false}); }
  /// A value that is on offer, by preference a pending one; or else a constant or a conversion.
  Value pick(Type type, Spread spread = Spread::Any);
  /// One that is on offer, or a conversion of one, if there is any.
  Value pick_variable(Type type, Spread spread);
  /// Of whatever type.
  Value pick();
  /// Runs `attempt`, and if it gives nothing, leaves pending what it has picked.
  std::optional<Value> tentatively(const std::function<std::optional<Value>()>& attempt);
  /// Withdraws what `fill` offers, and returns those of its values that are still pending.
  Values scope(const std::function<void()>& fill);

 private:
  struct Offer {
    Value value;
    bool is_pending;
    bool is_dull;
  };

  std::optional<Value> take(std::optional<Type> type, Spread spread);

  std::vector<Offer> offers_;
  std::unordered_set<Value> varying_;
  std::unordered_map<Value, Samples> samples_;
};

}  // namespace samebits::fuzz
