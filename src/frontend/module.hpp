// A SPIR-V module split into instructions, functions and blocks. Any words may be given, valid or not.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/kernel.hpp"

namespace samebits::frontend {

using Id = std::uint32_t;
using Words = std::span<const std::uint32_t>;

inline constexpr std::size_t header_words = 5;

/// Opcodes that are newer than the headers and the validator that we build with.
inline constexpr spv::Op op_ext_inst_with_forward_refs{4433};
inline constexpr spv::Op op_quad_all{5110};
inline constexpr spv::Op op_quad_any{5111};

struct Instruction {
  spv::Op op = {};
  Id type = 0;
  Id result = 0;
  Words operands;  ///< Those after the type and the result.
  Words words;     ///< All of it.
  ir::Location location;

  /// An operand, or zero, which is no id, if there are too few.
  std::uint32_t operator[](std::size_t i) const { return i < operands.size() ? operands[i] : 0; }
  template <typename Enum>
  [[nodiscard]] Enum as(std::size_t i) const {
    return static_cast<Enum>((*this)[i]);
  }
  [[nodiscard]] Words from(std::size_t i) const { return operands.subspan(std::min(i, operands.size())); }
  /// The literal string that starts at an operand.
  [[nodiscard]] std::string text(std::size_t i) const;
};

/// The number in one or two words, the low one first.
ir::Bits literal(Words words);

struct Block {
  std::span<const Instruction> body;  ///< Between the label and the merge instruction or terminator.
  const Instruction* merge = nullptr;
  const Instruction* terminator = nullptr;
};

struct Function {
  const Instruction* header = nullptr;
  std::span<const Instruction> instructions;  ///< From the first parameter to the last terminator.
  std::span<const Instruction> parameters;
  Id first_block = 0;  ///< Zero if the function is only declared.

  [[nodiscard]] Id id() const { return header->result; }
};

class Module {
 public:
  /// The words must outlive the module.
  Module(Words words, const std::string& file);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Words header;
  std::vector<Instruction> instructions;  ///< Without debug information, which has become locations and names.
  std::span<const Instruction> globals;   ///< Those before the first function.
  std::vector<std::string> files;         ///< What locations refer to. The module's own name is first.
  std::map<Id, Function> functions;
  std::unordered_map<Id, Block> blocks;

  /// The instruction that defines an id.
  const Instruction& operator[](Id id) const;
  [[nodiscard]] std::string name(Id id, std::uint32_t member = whole) const;
  /// The first argument of a decoration, or zero if it has none; nothing if the id is not so decorated.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration which,
                                                        std::uint32_t member = whole) const;

  [[noreturn]] void refuse(const std::string& cause, ir::Location location = {}) const;

 private:
  static constexpr std::uint32_t whole = ~0U;

  void decode(Words words);
  bool take_debug_information(const Instruction& instruction, ir::Location& location);
  void locate(ir::Location& location, Id file, std::uint32_t line);
  void take_decoration(const Instruction& instruction);
  void find_functions();

  std::unordered_map<Id, std::size_t> definitions_;
  std::unordered_map<Id, std::string> strings_;
  std::unordered_map<Id, bool> debug_sets_;  ///< Whether each is the set that has source lines.
  std::map<std::pair<Id, std::uint32_t>, std::string> names_;
  std::map<std::tuple<Id, std::uint32_t, spv::Decoration>, std::uint32_t> decorations_;
};

}  // namespace samebits::frontend
