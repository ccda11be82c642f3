// Runs SPIRV-Tools' validator on a copy of the module that is written for it.
//
// The copy has no hints, since they change no result and may be newer than the validator. It also mends two slips of
// glslang 12 that leave no doubt about the meaning: a conversion to the same type, and a struct or array that is stored
// or selected as one of another layout.
#include "frontend/validation.hpp"

#include <spirv-tools/libspirv.hpp>

namespace samebits::frontend {
namespace {

using enum spv::Op;

constexpr std::size_t bound_word = 3;

bool is_hidden(const Instruction& instruction) {
  const auto is_hint_decoration = [](spv::Decoration decoration) {
    return decoration == spv::Decoration::FPFastMathMode || decoration == spv::Decoration::FPRoundingMode ||
           decoration >= spv::Decoration::NoSignedWrap;  // The first that came with an extension.
  };
  switch (instruction.op) {
    case OpCapability: return is_hint(instruction.as<spv::Capability>(0));
    case OpExecutionMode:
    case OpExecutionModeId: return instruction.as<spv::ExecutionMode>(1) > spv::ExecutionMode::LocalSizeHintId;
    case OpDecorate: return is_hint_decoration(instruction.as<spv::Decoration>(1));
    case OpMemberDecorate: return is_hint_decoration(instruction.as<spv::Decoration>(2));
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorateString:
    case OpAssumeTrueKHR: return true;
    default: return false;
  }
}

class Copy {
 public:
  Copy(const Module& module, const Instruction& entry)
      : words(module.header.begin(), module.header.end()), module_(module) {
    for (const Instruction& instruction : module.instructions) {
      location_ = instruction.location;
      if (!is_hidden(instruction)) add(instruction);
    }
    add_specialized_operations(entry);
  }

  std::vector<std::uint32_t> words;
  std::vector<ir::Location> locations;  ///< Of each instruction.

 private:
  void add(const Instruction& instruction) {
    const spv::Op op = instruction.op;
    std::vector rest(instruction.words.begin() + 1, instruction.words.end());
    // These have the type of their first operand.
    if (op == OpExpectKHR || op == op_quad_all || op == op_quad_any ||
        (op == OpFConvert && module_[instruction[0]].type == instruction.type))
      return add(OpCopyObject, {instruction.type, instruction.result, instruction[0]});
    if (op == OpStore && rest.size() >= 2) {
      const Instruction& pointer_type = module_[module_[instruction[0]].type];
      if (pointer_type.op == OpTypePointer) relayout(rest[1], pointer_type[1]);
    }
    if (op == OpSelect && rest.size() == 5)
      for (Id& choice : std::span(rest).last(2)) relayout(choice, instruction.type);
    add(op, rest);
  }

  void add(spv::Op op, const std::vector<std::uint32_t>& rest) {
    words.push_back((rest.size() + 1) << spv::WordCountShift | static_cast<std::uint32_t>(op));
    words.insert(words.end(), rest.begin(), rest.end());
    locations.push_back(location_);
  }

  Id new_id() { return words[bound_word]++; }

  /// The validator checks the operands of an instruction only in a function, so it gets one that has each
  /// OpSpecConstantOp as an ordinary instruction.
  void add_specialized_operations(const Instruction& entry) {
    location_ = {};
    add(OpFunction, {entry.type, new_id(), 0, entry[1]});
    add(OpLabel, {new_id()});
    for (const Instruction& constant : module_.globals) {
      if (constant.op != OpSpecConstantOp) continue;
      std::vector rest = {constant.type, new_id()};
      rest.insert(rest.end(), constant.from(1).begin(), constant.from(1).end());
      add(constant.as<spv::Op>(0), rest);
    }
    add(OpUnreachable, {});
    add(OpFunctionEnd, {});
  }

  /// The validator then checks that the two types have the same shape.
  void relayout(Id& value, Id type) {
    if (module_[value].type == type || (module_[type].op != OpTypeStruct && module_[type].op != OpTypeArray)) return;
    const Id copy = new_id();
    add(OpCopyLogical, {type, copy, std::exchange(value, copy)});
  }

  const Module& module_;
  ir::Location location_;
};

}  // namespace

bool is_hint(spv::Capability capability) {
  constexpr spv::Capability quad_control{5087};
  constexpr spv::Capability float_controls_2{6029};
  return capability == quad_control || capability == float_controls_2 || capability == spv::Capability::ExpectAssumeKHR;
}

void validate(const Module& module, Id entry_function) {
  if (!module.functions.contains(entry_function))
    module.refuse("the SPIR-V module is truncated: it lacks its entry point's function");
  const Copy copy(module, module[entry_function]);
  std::string fault;
  ir::Location location;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t& at, const char* message) {
    if (level > SPV_MSG_ERROR || !fault.empty()) return;
    fault = message;
    if (at.index >= 1 && at.index <= copy.locations.size()) location = copy.locations[at.index - 1];
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  options.SetFriendlyNames(false);
  if (!tools.Validate(copy.words.data(), copy.words.size(), options))
    module.refuse("invalid SPIR-V: " + fault.substr(0, fault.find('\n')), location);
}

}  // namespace samebits::frontend
