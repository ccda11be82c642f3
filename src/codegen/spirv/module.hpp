// A SPIR-V module under construction: its ids, types, constants and sections.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ir/type.hpp"

namespace samebits::codegen::spirv {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

/// Numbers, enumerators, lists of words and strings, one after another.
struct Operands {
  template <typename... Parts>
  Operands(const Parts&... parts) {  // NOLINT(google-explicit-constructor): it is written as a braced list.
    (add(parts), ...);
  }

  void add(const Words& list) { words.insert(words.end(), list.begin(), list.end()); }
  void add(std::string_view text);
  template <typename Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void add(Number number) {
    words.push_back(static_cast<std::uint32_t>(number));
  }

  Words words;
};

void append(Words& section, spv::Op op, const Operands& operands = {});

class Module {
 public:
  Id new_id() { return bound_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  [[nodiscard]] Id glsl_functions() const { return glsl_functions_; }

  /// The type that holds a value. All of 32 bits or fewer are in a word, f32 too, so that moving one keeps its bits.
  Id holder(ir::Type type);
  Id word() { return declare(spv::Op::OpTypeInt, {32, 0}); }
  Id boolean() { return declare(spv::Op::OpTypeBool); }
  Id real(unsigned width = 32);
  Id vector(Id element, std::size_t count);
  Id pointer(spv::StorageClass storage, Id target) { return declare(spv::Op::OpTypePointer, {storage, target}); }
  /// A type that is shared by all who ask for it.
  Id declare(spv::Op op, const Operands& operands = {});
  /// A type of its own, which may be decorated.
  Id declare_distinct(spv::Op op, const Operands& operands);

  /// Of type `holder(type)`.
  Id constant(ir::Type type, ir::Bits bits);
  template <typename Number>
  Id number(Number value) {
    return constant(ir::Type::I32, static_cast<std::uint32_t>(value));
  }
  /// A constant that is shared by all who ask for it.
  Id constant(spv::Op op, Id type, const Operands& operands = {});
  /// A variable, or a specialization constant.
  Id global(spv::Op op, Id type, const Operands& operands);
  Id variable(spv::StorageClass storage, Id type, const Words& initializer = {});
  /// The variable of a built-in input.
  Id input(spv::BuiltIn which, Id type);

  void name(Id id, std::string_view text);
  void decorate(Id id, const Operands& decoration) {
    append(decorations_, spv::Op::OpDecorate, {id, decoration.words});
  }
  void decorate_first_member(Id type, const Operands& decoration);
  void add_mode(const Operands& mode) { modes_.push_back(mode.words); }
  [[nodiscard]] bool has_real(unsigned width) const;

  /// The whole module, in the lowest version of SPIR-V that has what it uses.
  [[nodiscard]] Words finish(Id entry, std::string_view entry_name, const Words& functions) const;

 private:
  Id bound_ = 1;
  Id glsl_functions_ = new_id();
  std::set<spv::Capability> capabilities_ = {spv::Capability::Shader};
  std::map<Words, Id> shared_;
  std::map<spv::BuiltIn, Id> inputs_;
  std::vector<Words> modes_;
  Words names_;
  Words decorations_;
  Words globals_;
};

}  // namespace samebits::codegen::spirv
