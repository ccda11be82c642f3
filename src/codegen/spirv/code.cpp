// Builds the blocks and phis of functions, selections and loops.
#include "codegen/spirv/code.hpp"

namespace samebits::codegen::spirv {

using enum spv::Op;

Id Code::operator()(spv::Op op, Id type, const Operands& operands) {
  if (!is_open()) return module.global(OpSpecConstantOp, type, {op, operands.words});
  const Id id = module.new_id();
  perform(op, {type, id, operands.words});
  return id;
}

Id Code::operator()(GLSLstd450 function, Id type, const Operands& operands) {
  return (*this)(OpExtInst, type, {module.glsl_functions(), function, operands.words});
}

Id Code::built_in(spv::BuiltIn which) { return word(OpLoad, {module.input(which, module.word())}); }

Id Code::built_in(spv::BuiltIn which, std::uint32_t axis) {
  const Id type = module.vector(module.word(), 3);
  return word(OpCompositeExtract, {(*this)(OpLoad, type, {module.input(which, type)}), axis});
}

Id Code::function(Id result, const Words& parameters, const std::function<Words(const Words&)>& body,
                  spv::FunctionControlMask control) {
  const Id id = module.new_id();
  perform(OpFunction, {result, id, control, module.declare(OpTypeFunction, {result, parameters})});
  Words arguments;
  for (const Id type : parameters) perform(OpFunctionParameter, {type, arguments.emplace_back(module.new_id())});
  start(module.new_id());
  const Words returned = body(arguments);
  if (is_open()) end(returned.empty() ? OpReturn : OpReturnValue, {returned});
  perform(OpFunctionEnd);
  return id;
}

Words Code::branch(Id condition, const Words& types, const Fill& then, const Fill& otherwise) {
  const Id first = module.new_id();
  const Id second = module.new_id();
  Merge merge{module.new_id()};
  perform(OpSelectionMerge, {merge.label, spv::SelectionControlMask::MaskNone});
  end(OpBranchConditional, {condition, first, second});
  start(first);
  go_to(merge, then());
  start(second);
  go_to(merge, otherwise());
  return start(merge, types);
}

Words Code::when(Id condition, const Words& types, const Fill& then) {
  if (condition == module.constant(ir::Type::Bool, 1)) return then();
  return branch(condition, types, then, [&] { return zeros(types); });
}

Words Code::zeros(const Words& types) {
  Words values;
  for (const Id type : types) values.push_back(module.constant(OpConstantNull, type));
  return values;
}

Words Code::loop(const Words& types, const Words& initial, const Words& result_types,
                 const std::function<Words(const Words&)>& body) {
  const Id before = block_;
  const Id header = module.new_id();
  const Id first = module.new_id();
  const Id latch = module.new_id();
  end(OpBranch, {header});
  start(header);
  // What comes round from the latch is not known yet. It stays a zero if the body never gets there.
  const Words unknown = zeros(types);
  Words parameters;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < types.size(); ++i) {
    parameters.push_back((*this)(OpPhi, types[i], {initial[i], before, unknown[i], latch}));
    places.push_back(words_.size() - 2);
  }
  loops_.push_back({module.new_id()});
  perform(OpLoopMerge, {loops_.back().label, latch, spv::LoopControlMask::MaskNone});
  end(OpBranch, {first});

  start(first);
  const Words next = body(parameters);
  if (is_open()) {
    // NVIDIA's driver crashes if the bool that comes round was defined before its phi. So each is defined anew.
    for (std::size_t i = 0; i < next.size(); ++i) {
      const bool is_bool = types[i] == module.boolean();
      const Id value = is_bool ? test(OpLogicalAnd, {next[i], module.constant(ir::Type::Bool, 1)}) : next[i];
      words_[places[i]] = value;
    }
    end(OpBranch, {latch});
  }
  start(latch);
  end(OpBranch, {header});

  const Merge merge = std::move(loops_.back());
  loops_.pop_back();
  return start(merge, result_types);
}

void Code::leave_loop(const Words& results) { go_to(loops_.back(), results); }

void Code::start(Id label) { perform(OpLabel, {block_ = label}); }

void Code::end(spv::Op op, const Operands& operands) {
  perform(op, operands);
  block_ = 0;
}

void Code::go_to(Merge& merge, const Words& values) {
  if (!is_open()) return;
  merge.sources.emplace_back(block_, values);
  end(OpBranch, {merge.label});
}

Words Code::start(const Merge& merge, const Words& types) {
  start(merge.label);
  if (merge.sources.empty()) {
    end(OpUnreachable);
    return {};
  }
  Words results;
  for (std::size_t i = 0; i < types.size(); ++i) {
    Words pairs;
    for (const auto& [block, values] : merge.sources) pairs.insert(pairs.end(), {values[i], block});
    results.push_back((*this)(OpPhi, types[i], {pairs}));
  }
  return results;
}

}  // namespace samebits::codegen::spirv
