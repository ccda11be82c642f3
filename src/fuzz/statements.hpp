// Random statements: straight code, control flow, and the barriers that the control flow allows.
#pragma once

#include "fuzz/accesses.hpp"

namespace samebits::fuzz {

class Statements {
 public:
  /// A routine has no output; what it computes shows only in its results.
  Statements(Draft& draft, std::vector<Area> areas, Output* output);

  /// Each builds about `size` instructions.
  void kernel_body(std::uint32_t size, Value global_index);
  void routine_body(std::uint32_t size, std::span<const Type> results);

 private:
  /// The type and spread of a construct's result or a loop's parameter.
  struct Slot {
    Type type;
    Spread spread;
  };
  using Slots = std::vector<Slot>;

  struct Target {
    ir::Label label;
    Slots results;
    /// Whether some invocations may break to it while others stay: no barrier lies ahead that they would miss.
    bool takes_some;
  };

  /// Where the next statement stands.
  struct Context {
    bool is_converged = false;  ///< All invocations that will ever reach another barrier are here.
    std::uint32_t depth = 0;
    std::uint32_t repeats = 1;  ///< At most how often it runs.
    std::vector<Target> targets;
    std::optional<Target> exit;  ///< A break to this is a return.
  };

  void read_inputs(std::uint32_t size, Value global_index);
  void statements(std::uint32_t size);
  void statement(std::uint32_t size);
  void simple_statement();
  void access();
  void call();
  void exchange(std::uint32_t size);

  void block(std::uint32_t size);
  void branch(std::uint32_t size);
  /// A last loop is one that no barrier follows, so that it may hold barriers whatever its trip count.
  void loop(std::uint32_t size, bool is_last = false);
  void last_barriers(std::uint32_t size);

  /// Fills a region under another context. `fill` returns the operands of its terminator.
  void region(Context context, std::optional<ir::Label> break_to, const std::function<Values()>& fill);
  /// A region of random statements that ends in a break if there is a target, and else yields.
  void arm(const Context& context, std::uint32_t size, const Slots& yielded, const std::optional<Target>& target);
  [[nodiscard]] Context inner(bool stays_converged, std::optional<Target> target) const;
  std::optional<Target> random_target(bool all_break);

  Slots random_slots(bool may_be_uniform);
  static std::vector<Type> types(const Slots& slots);
  Values pick(const Slots& slots);
  void offer(const Values& values, const Slots& slots);
  Area* random_area(const std::function<bool(const Area&)>& fits);

  Draft& draft_;
  Random& random_;
  ir::Builder& b_;
  std::vector<Area> areas_;
  Output* output_;
  Context context_;
};

}  // namespace samebits::fuzz
