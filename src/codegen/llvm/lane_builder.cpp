// Masks, splats and the two small control structures that the writer makes by itself.
#include "codegen/llvm/lane_builder.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace samebits::codegen::simd {

llvm::Type* LaneBuilder::scalar_type(ir::Type type) {
  if (type == ir::Type::F32) return getFloatTy();
  return type == ir::Type::F64 ? getDoubleTy() : getIntNTy(bit_width(type));
}

llvm::Constant* LaneBuilder::constant(ir::Type type, ir::Bits bits) {
  return llvm::ConstantExpr::getBitCast(getIntN(bit_width(type), bits), scalar_type(type));
}

llvm::Value* LaneBuilder::spread(llvm::Value* value) {
  return value->getType()->isVectorTy() ? value : CreateVectorSplat(lanes, value);
}

llvm::Constant* LaneBuilder::ramp(std::uint32_t row, std::uint32_t step) {
  llvm::SmallVector<std::uint32_t, 32> numbers;
  for (std::uint32_t lane = 0; lane < lanes; ++lane) numbers.push_back(lane % row * step);
  return llvm::ConstantDataVector::get(getContext(), numbers);
}

llvm::Value* LaneBuilder::slice(llvm::Value* vector, std::uint32_t first, std::uint32_t count) {
  return CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
}

llvm::Value* LaneBuilder::held(llvm::Value* value) {
  const bool is_mask = value->getType() == vector_type(getInt1Ty());
  return is_mask && !isa.has_mask_registers ? CreateSExt(value, vector_type(getInt32Ty())) : value;
}

llvm::Value* LaneBuilder::condition(llvm::Value* held) {
  return held->getType()->isIntOrIntVectorTy(1) ? held : CreateIsNeg(held);
}

llvm::Value* LaneBuilder::any(llvm::Value* mask) {
  return mask->getType()->isVectorTy() ? CreateIsNotNull(lane_bits(mask)) : mask;
}

llvm::Value* LaneBuilder::all(llvm::Value* mask) {
  if (!mask->getType()->isVectorTy()) return mask;
  return CreateICmpEQ(lane_bits(mask), llvm::Constant::getAllOnesValue(getIntNTy(lanes)));
}

llvm::BasicBlock* LaneBuilder::new_block(const char* name) {
  return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

llvm::AllocaInst* LaneBuilder::stack_slot(llvm::Type* type) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst* slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  slot->setAlignment(llvm::Align(4 * isa.lanes));
  return slot;
}

llvm::Type* LaneBuilder::stored_type(llvm::Type* type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

Registers LaneBuilder::choose(llvm::Value* condition, const std::function<Registers()>& likely,
                              const std::function<Registers()>& unlikely) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? likely() : unlikely();
  const std::array starts = {new_block("likely"), new_block("unlikely")};
  llvm::BasicBlock* join = new_block("join");
  CreateCondBr(condition, starts[0], starts[1], llvm::MDBuilder(getContext()).createBranchWeights(30, 1));
  Registers merged;
  for (llvm::BasicBlock* start : starts) {
    SetInsertPoint(start);
    const Registers values = start == starts[0] ? likely() : unlikely();
    CreateBr(join);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (start == starts[0]) merged.push_back(llvm::PHINode::Create(values[i]->getType(), 2, "", join));
      llvm::cast<llvm::PHINode>(merged[i])->addIncoming(values[i], GetInsertBlock());
    }
  }
  SetInsertPoint(join);
  return merged;
}

Registers LaneBuilder::for_each_lane(llvm::Value* mask, const Registers& inputs, llvm::ArrayRef<llvm::Type*> results,
                                     const std::function<Registers(const Registers&)>& body) {
  // Vectors go through the stack, where a lane can be picked by a number.
  Registers slots;
  const auto spill = [&](llvm::Value* vector) {
    slots.push_back(stack_slot(stored_type(vector->getType())));
    CreateLifetimeStart(slots.back());
    CreateAlignedStore(stored(vector), slots.back(), llvm::Align(4 * isa.lanes));
  };
  for (llvm::Value* input : inputs) spill(spread(input));
  for (llvm::Type* type : results) spill(llvm::Constant::getNullValue(vector_type(type)));

  llvm::Value* pending = CreateZExt(lane_bits(mask), getInt64Ty());
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock* loop = new_block("lane");
  llvm::BasicBlock* after = new_block("lanes_done");
  CreateCondBr(CreateIsNotNull(pending), loop, after);
  SetInsertPoint(loop);
  llvm::PHINode* remaining = CreatePHI(getInt64Ty(), 2);
  llvm::Value* lane = CreateBinaryIntrinsic(llvm::Intrinsic::cttz, remaining, getTrue());
  Registers scalars;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    llvm::Type* type = inputs[i]->getType()->getScalarType();
    const bool is_uniform = type == inputs[i]->getType();
    scalars.push_back(is_uniform
                          ? inputs[i]
                          : loaded(CreateLoad(stored_type(type), CreateGEP(stored_type(type), slots[i], lane)), type));
  }
  const Registers made = body(scalars);
  for (std::size_t i = 0; i < results.size(); ++i)
    CreateStore(stored(made[i]), CreateGEP(stored_type(results[i]), slots[inputs.size() + i], lane));
  llvm::Value* rest = CreateAnd(remaining, CreateSub(remaining, getInt64(1)));
  remaining->addIncoming(pending, before);
  remaining->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);

  SetInsertPoint(after);
  Registers vectors;
  for (std::size_t i = 0; i < results.size(); ++i) {
    llvm::Type* type = stored_type(vector_type(results[i]));
    vectors.push_back(
        loaded(CreateAlignedLoad(type, slots[inputs.size() + i], llvm::Align(4 * isa.lanes)), results[i]));
  }
  for (llvm::Value* slot : slots) CreateLifetimeEnd(slot);
  return vectors;
}

}  // namespace samebits::codegen::simd
