// Gathers and scatters are ten times slower than vector loads and stores, so they are the last resort. Where the shape
// of an index is proved or likely, a test at run time picks the plain access for each row of lanes.
#include "codegen/llvm/accesses.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "codegen/llvm/arithmetic.hpp"

namespace samebits::codegen::simd {
namespace {

using ir::Instruction;
using ir::Op;

constexpr std::uint32_t most_rows = 8;
constexpr std::uint32_t widest_spacing = 8;  // in scalars, from one lane's address to the next

llvm::Value* zero(llvm::Type* type) { return llvm::Constant::getNullValue(type); }
llvm::Align alignment(llvm::Type* type) { return llvm::Align(type->getScalarSizeInBits() / 8); }

llvm::Value* element(LaneBuilder& b, llvm::Type* type, llvm::Value* base, llvm::Value* position) {
  return b.CreateGEP(type, base, b.CreateZExt(position, b.getInt64Ty()));
}

void scatter(LaneBuilder& b, llvm::Value* values, llvm::Value* base, llvm::Value* positions, llvm::Value* mask) {
  llvm::Type* type = values->getType()->getScalarType();
  if (b.isa.has_mask_registers && type->getScalarSizeInBits() >= 32) {
    b.CreateMaskedScatter(values, b.CreateGEP(type, base, positions), alignment(type), b.spread(mask));
    return;
  }
  b.for_each_lane(mask, {positions, values}, {}, [&](const Registers& lane) {
    b.CreateStore(lane[1], element(b, type, base, lane[0]));
    return Registers();
  });
}

llvm::AtomicRMWInst::BinOp atomic_operation(const Instruction& atomic) {
  using enum llvm::AtomicRMWInst::BinOp;
  if (atomic.op == Op::Exchange) return Xchg;
  switch (atomic.attributes.combine) {
    case Op::And: return And;
    case Op::Or: return Or;
    case Op::Xor: return Xor;
    case Op::UMin: return UMin;
    case Op::UMax: return UMax;
    case Op::SMin: return Min;
    case Op::SMax: return Max;
    default: return Add;
  }
}

class AccessWriter {
 public:
  AccessWriter(LaneBuilder& builder, ValueMap& values, std::span<const Instruction> run, Place place)
      : b(builder),
        values_(values),
        run_(run),
        place_(place),
        index_(run[0].operands[0]),
        size_(byte_size(values.kernel.accessed_type(run[0]))),
        type_(b.stored_type(b.scalar_type(values.kernel.accessed_type(run[0])))) {}

  void write() {
    const Op op = run_[0].op;
    if (op != Op::Load && op != Op::Store) return write_atomic(run_[0]);
    const Registers loaded = write_run();
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      llvm::Type* wanted = b.scalar_type(values_.kernel.type(run_[i].result()));
      values_.define(run_[i].result(), b.loaded(with_element(loaded[i], b.stored_type(wanted)), wanted));
    }
  }

 private:
  [[nodiscard]] bool is_load() const { return run_[0].op == Op::Load; }
  llvm::Value* guard(const Instruction& access) { return values_.recomputed(access.operands[1]); }
  llvm::Value* data(const Instruction& store) { return with_element(b.stored(values_[store.operands[2]]), type_); }
  llvm::Value* with_element(llvm::Value* value, llvm::Type* type) {
    return b.CreateBitCast(value, value->getType()->getWithNewType(type));
  }

  /// What the loads of the run give.
  Registers each(llvm::Value* (AccessWriter::*write_one)(const Instruction&)) {
    Registers loaded;
    for (const Instruction& access : run_)
      if (llvm::Value* value = (this->*write_one)(access); is_load()) loaded.push_back(value);
    return loaded;
  }

  Registers write_run() {
    if (values_.proved.is_uniform(index_)) return each(&AccessWriter::at_one_index);
    if (place_.is_per_lane) return each(&AccessWriter::anywhere);

    const bool is_proved = suits_rows(values_.proved[index_]);
    shape_ = is_proved ? values_.proved[index_] : values_.likely[index_];
    if (!suits_rows(shape_)) return each(&AccessWriter::anywhere);
    const bool can_mask =
        is_proved && spacing(shape_) == 1 && (b.isa.has_mask_registers || (b.isa.has_gathers && size_ >= 4));

    for (std::uint32_t lane = 0; lane < b.lanes; lane += shape_.row) starts_.push_back(values_.lane(index_, lane));
    llvm::Value* is_plain = is_proved ? b.getTrue() : has_likely_shape();
    for (const Instruction& access : run_) is_plain = both(is_plain, holds_in_all_lanes(access.operands[1]));
    return b.choose(
        is_plain, [&] { return is_load() ? load_rows() : store_rows(); },
        [&] { return each(can_mask ? &AccessWriter::in_masked_rows : &AccessWriter::anywhere); });
  }

  [[nodiscard]] std::uint64_t spacing(Shape shape) const {
    return std::uint64_t{shape.step} * (run_[0].attributes.stride / size_);
  }

  /// A load may skip scalars between its lanes. A store may not, since they can be another workgroup's.
  [[nodiscard]] bool suits_rows(Shape shape) const {
    if (shape.row == 1 || b.lanes / shape.row > most_rows) return false;
    return is_load() ? spacing(shape) <= widest_spacing : spacing(shape) == run_.size();
  }

  llvm::Value* both(llvm::Value* x, llvm::Value* y) {
    if (x == b.getTrue() || y == b.getTrue()) return x == b.getTrue() ? y : x;
    return b.CreateAnd(x, y);
  }

  llvm::Value* concatenate(const Registers& rows) {
    return rows.size() == 1 ? rows[0] : llvm::concatenateVectors(b, rows);
  }

  llvm::Value* has_likely_shape() {
    Registers rows;
    for (llvm::Value* start : starts_) rows.push_back(b.CreateVectorSplat(shape_.row, start));
    return b.all(b.CreateICmpEQ(values_[index_], b.CreateAdd(concatenate(rows), b.ramp(shape_.row, shape_.step))));
  }

  /// Given the shape, a bounds check holds in a row if it holds at the row's end.
  llvm::Value* holds_in_all_lanes(ir::Value guard, int depth = 0) {
    if (const Instruction* conjunction = values_.match(guard, Op::And); conjunction != nullptr && depth < 2) {
      llvm::Value* first = holds_in_all_lanes(conjunction->operands[0], depth + 1);
      return both(first, holds_in_all_lanes(conjunction->operands[1], depth + 1));
    }
    const Instruction* check = values_.match(guard, Op::ULt);
    if (check == nullptr || check->operands[0] != index_ || !values_.proved.is_uniform(check->operands[1]))
      return b.all(values_[guard]);
    llvm::Value* holds = b.getTrue();
    llvm::Value* limit = b.CreateZExt(values_[check->operands[1]], b.getInt64Ty());
    llvm::Value* length = b.getInt64(std::uint64_t{shape_.row - 1} * shape_.step);
    for (llvm::Value* start : starts_)
      holds = both(holds, b.CreateICmpULT(b.CreateAdd(b.CreateZExt(start, b.getInt64Ty()), length), limit));
    return holds;
  }

  /// The address of an access at a scalar index.
  llvm::Value* address(const Instruction& access, llvm::Value* index) {
    llvm::Type* unit = place_.is_per_lane ? b.vector_type(type_) : type_;
    llvm::Value* scaled =
        b.CreateMul(b.CreateZExt(index, b.getInt64Ty()), b.getInt64(access.attributes.stride / size_));
    return b.CreateGEP(unit, b.CreateGEP(unit, place_.base, scaled), b.getInt64(access.attributes.offset / size_));
  }

  /// The element that each lane accesses.
  llvm::Value* positions(const Instruction& access) {
    const auto number = [&](std::uint32_t value) { return b.spread(b.getInt32(value)); };
    llvm::Value* scaled = b.CreateMul(b.spread(values_.recomputed(index_)), number(access.attributes.stride / size_));
    llvm::Value* position = b.CreateAdd(scaled, number(access.attributes.offset / size_));
    return place_.is_per_lane ? b.CreateAdd(b.CreateMul(position, number(b.lanes)), b.ramp(b.lanes)) : position;
  }

  llvm::Value* anywhere(const Instruction& access) {
    if (is_load()) return gather(b, type_, place_.base, positions(access), guard(access));
    scatter(b, b.spread(data(access)), place_.base, positions(access), guard(access));
    return nullptr;
  }

  llvm::Value* at_one_index(const Instruction& access) {
    llvm::Type* type = place_.is_per_lane ? b.vector_type(type_) : type_;
    llvm::Value* mask = guard(access);
    const bool is_masked = mask->getType()->isVectorTy();
    llvm::Value* where = address(access, values_[index_]);
    if (is_load()) {
      if (mask != b.getTrue()) where = b.CreateSelect(b.any(mask), where, zeros());
      llvm::Value* value = b.CreateAlignedLoad(type, where, alignment(type));
      return is_masked ? b.CreateSelect(mask, b.spread(value), zero(b.vector_type(type_))) : value;
    }

    llvm::Value* value = place_.is_per_lane ? b.spread(data(access)) : data(access);
    const auto store = [&] {
      if (value->getType() != type) {
        llvm::Value* writer = b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, b.lane_bits(mask), b.getTrue());
        value = b.CreateExtractElement(value, writer);  // if there are several, they race
      } else if (place_.is_per_lane && is_masked) {
        value = b.CreateSelect(mask, value, b.CreateAlignedLoad(type, where, alignment(type)));
      }
      b.CreateAlignedStore(value, where, alignment(type));
      return Registers();
    };
    b.choose(b.any(mask), store, [] { return Registers(); });
    return nullptr;
  }

  /// What a load reads in place of memory that it must not touch.
  llvm::Value* zeros() {
    llvm::Module& module = *b.GetInsertBlock()->getModule();
    llvm::Type* type = llvm::ArrayType::get(b.getInt64Ty(), b.lanes);
    return module.getOrInsertGlobal("zeros", type, [&] {
      return new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::PrivateLinkage,
                                      llvm::Constant::getNullValue(type), "zeros");
    });
  }

  Registers load_rows() {
    const auto step = static_cast<unsigned>(spacing(shape_));
    llvm::Type* span = llvm::FixedVectorType::get(type_, (shape_.row - 1) * step + run_.size());
    std::vector<Registers> rows(run_.size());
    for (llvm::Value* start : starts_) {
      llvm::Value* whole = step == 0 ? nullptr : b.CreateAlignedLoad(span, address(run_[0], start), alignment(span));
      for (unsigned i = 0; i < run_.size(); ++i)
        rows[i].push_back(step == 0 ? b.CreateVectorSplat(shape_.row, b.CreateLoad(type_, address(run_[i], start)))
                                    : b.CreateShuffleVector(whole, llvm::createStrideMask(i, step, shape_.row)));
    }
    return llvm::map_to_vector<4>(rows, [&](const Registers& parts) { return concatenate(parts); });
  }

  Registers store_rows() {
    for (std::uint32_t row = 0; row < starts_.size(); ++row) {
      Registers parts;
      for (const Instruction& store : run_)
        parts.push_back(b.slice(b.spread(data(store)), row * shape_.row, shape_.row));
      llvm::Value* whole =
          b.CreateShuffleVector(concatenate(parts), llvm::createInterleaveMask(shape_.row, run_.size()));
      b.CreateAlignedStore(whole, address(run_[0], starts_[row]), alignment(type_));
    }
    return {};
  }

  llvm::Value* in_masked_rows(const Instruction& access) {
    Registers rows;
    llvm::Type* type = llvm::FixedVectorType::get(type_, shape_.row);
    for (std::uint32_t row = 0; row < starts_.size(); ++row) {
      const auto part = [&](llvm::Value* vector) { return b.slice(b.spread(vector), row * shape_.row, shape_.row); };
      // A row may start below zero, so its address is counted back from its end.
      llvm::Value* end = address(access, b.CreateAdd(starts_[row], b.getInt32(shape_.row)));
      llvm::Value* where = b.CreateGEP(type_, end, b.getInt64(-std::uint64_t{shape_.row}));
      if (is_load()) {
        rows.push_back(b.CreateMaskedLoad(type, where, alignment(type), part(guard(access)), zero(type)));
      } else {
        b.CreateMaskedStore(part(data(access)), where, alignment(type), part(guard(access)));
      }
    }
    return is_load() ? concatenate(rows) : nullptr;
  }

  /// One thread runs a whole workgroup, so only a binding needs a real atomic.
  void write_atomic(const Instruction& atomic) {
    const bool is_contended = is_binding(values_.kernel[atomic.attributes.memory].space);
    const auto order = llvm::AtomicOrdering::Monotonic;
    const auto update = [&](const Registers& lane) -> Registers {
      llvm::Value* where = element(b, type_, place_.base, lane[0]);
      if (is_contended && atomic.op == Op::CompareExchange)
        return {b.CreateExtractValue(b.CreateAtomicCmpXchg(where, lane[1], lane[2], {}, order, order), 0)};
      if (is_contended) return {b.CreateAtomicRMW(atomic_operation(atomic), where, lane[1], {}, order)};

      llvm::Value* old = b.CreateLoad(type_, where);
      llvm::Value* updated = lane[1];
      if (atomic.op == Op::CompareExchange) updated = b.CreateSelect(b.CreateICmpEQ(old, lane[1]), lane[2], old);
      if (const ir::Type type = values_.kernel.accessed_type(atomic); atomic.op == Op::Atomic)
        updated = compute(b, atomic.attributes.combine, {type, type}, {old, lane[1]});
      b.CreateStore(updated, where);
      return {old};
    };
    Registers inputs = {positions(atomic)};
    for (const ir::Value operand : std::span(atomic.operands).subspan(2)) inputs.push_back(values_[operand]);
    values_.define(atomic.result(), b.for_each_lane(guard(atomic), inputs, type_, update)[0]);
  }

  LaneBuilder& b;
  ValueMap& values_;
  const std::span<const Instruction> run_;
  const Place place_;
  const ir::Value index_;
  const std::uint32_t size_;
  llvm::Type* const type_;  // in memory
  Shape shape_;
  Registers starts_;  // the index at the start of each row
};

}  // namespace

void write_accesses(LaneBuilder& b, ValueMap& values, std::span<const ir::Instruction> run, Place place) {
  AccessWriter(b, values, run, place).write();
}

llvm::Value* gather(LaneBuilder& b, llvm::Type* type, llvm::Value* base, llvm::Value* positions, llvm::Value* mask) {
  if (!b.isa.has_gathers)
    return b.for_each_lane(mask, {positions}, type, [&](const Registers& lane) {
      return Registers{b.CreateLoad(type, element(b, type, base, lane[0]))};
    })[0];

  llvm::Type* vector = b.vector_type(type);
  const unsigned width = type->getScalarSizeInBits();
  if (width >= 32)
    return b.CreateMaskedGather(vector, b.CreateGEP(type, base, positions), alignment(type), b.spread(mask),
                                zero(vector));
  // Narrow elements are cut from the words around them. Every memory is padded to whole words.
  llvm::Value* words = gather(b, b.getInt32Ty(), base, b.CreateLShr(positions, width == 8 ? 2 : 1), mask);
  return b.CreateTrunc(b.CreateLShr(words, b.CreateAnd(b.CreateShl(positions, width == 8 ? 3 : 4), 31)), vector);
}

}  // namespace samebits::codegen::simd
