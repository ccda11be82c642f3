// Devices that do no more with floats than their profiles say, and kernels that find out whether that was enough.
#pragma once

#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

#include "fuzz/generator.hpp"
#include "fuzz/random.hpp"
#include "ir/signature.hpp"
#include "passes/floats.hpp"
#include "passes/rewriter.hpp"

namespace samebits::passes {

/// A profile, and what a device that has it really does with subnormals.
struct FloatDevice {
  const char* name;
  const char* profile;
  Denormals denormals;
  bool converts_subnormals = false;  ///< To and from f64, even though it flushes.
};

inline std::ostream& operator<<(std::ostream& out, const FloatDevice& device) { return out << device.name; }

inline constexpr auto float_devices = std::to_array<FloatDevice>({
    {"Portable", "portable", Denormals::Flush},
    {"FloatThatFlushes", "float", Denormals::Flush},
    {"DoubleThatKeeps", "double", Denormals::Preserve},
    {"FlushesAndGuesses", "double,flushes-subnormals,f16,f64-division,f64-square-root", Denormals::Flush},
    {"FlushesButConverts", "double,flushes-subnormals", Denormals::Flush, true},
    {"FlushesAndDivides", "f32,flushes-subnormals,division,square-root,i64,i64-conversions", Denormals::Flush},
    {"KeepsUnfused", "f32,keeps-subnormals,division,square-root,f64,f64-division,i64", Denormals::Preserve},
    {"KeepsAndGuesses", "float,keeps-subnormals", Denormals::Preserve},
});

/// Throws at a type or an operation that the device lacks, and spoils those that it only guesses.
class FloatModel : public Rewriter {
 public:
  FloatModel(const Kernel& lowered, const FloatDevice& device)
      : Rewriter(lowered), profile_(parse_profile(device.profile)), device_(device) {}

  Kernel run() {
    Kernel model = Rewriter::run();
    model.denormals = device_.denormals;
    return model;
  }

 private:
  void rewrite(const Instruction& instruction) override {
    using enum Op;
    const Op op = instruction.op;
    const Values x = mapped(instruction.operands);
    const auto give = [&](Value value) { bind(instruction.result(), value); };
    const bool is_single = !x.empty() && b.type(x[0]) == Type::F32;
    for (const Value result : instruction.results)
      if (const Type type = in.type(result); is_float(type) && !is_native(Select, {type, type}, profile_)) lack(op);

    if (op == RsqrtEstimate && profile_.rsqrt_estimate)
      return give(spoiled(b(FDiv, b.real(Type::F32, 1), b(Sqrt, x[0])), x[0], 1));
    if (op == FDiv && is_single && !profile_.division) return give(spoiled(b(FDiv, x[0], x[1]), x[1], 0x100003));
    if ((op == FNeg || op == FAbs) && is_single) return give(b(FMul, b(op, x[0]), b.real(Type::F32, 1)));
    if (kind(op) == Kind::Elementary ||
        (kind(op) == Kind::Arithmetic && !is_native(op, in.typing(instruction), profile_)))
      lack(op);
    copy(instruction, x);
    if (op == FConvert && device_.converts_subnormals) give(unflushed(x[0], mapped(instruction.result())));
  }

  /// Mends a conversion between f32 and f64. A subnormal's bits count units of 2^-149.
  Value unflushed(Value x, Value converted) {
    using enum Op;
    if (b.type(x) == Type::F64) {
      const Value units = b.convert(FToU, Type::I32, b(Round, b(FMul, b(FAbs, x), b.real(Type::F64, 0x1p149))));
      const Value bits = b(Or, b.convert(Bitcast, Type::I32, converted), units);
      return b(Select, b(ULe, units, b.i32(1 << 23)), b.convert(Bitcast, Type::F32, bits), converted);
    }
    const Value units = b(And, b.convert(Bitcast, Type::I32, x), b.i32(0x7fffffff));
    const Value size = b(FMul, b.convert(UToF, Type::F64, units), b.real(Type::F64, 0x1p-149));
    const Value bits = b(Or, b.convert(Bitcast, Type::I64, converted), b.convert(Bitcast, Type::I64, size));
    return b(Select, b(ULt, units, b.i32(1 << 23)), b.convert(Bitcast, Type::F64, bits), converted);
  }

  static void lack(Op op) { throw std::logic_error(fmt::format("the device lacks this {}", name(op))); }

  /// Flips some of the bits of `mask` in a normal number.
  Value spoiled(Value result, Value operand, std::uint32_t mask) {
    using enum Op;
    const Value hash = b(LShr, b(Mul, b.convert(Bitcast, Type::I32, operand), b.i32(0x9e3779b1)), b.i32(9));
    const Value bits = b(Xor, b.convert(Bitcast, Type::I32, result), b(And, hash, b.i32(mask)));
    const Value is_finite = b(FLt, b(FAbs, result), b.constant(Type::F32, infinity(Type::F32)));
    const Value is_normal = b(And, is_finite, b(FLe, b.real(Type::F32, 0x1p-126), b(FAbs, result)));
    return b(Select, is_normal, b.convert(Bitcast, Type::F32, bits), result);
  }

  const Profile profile_;
  const FloatDevice device_;
};

/// A kernel over records of `record_words` 64-bit words: three operands, and then results.
class RecordKernel {
 public:
  static constexpr std::uint32_t record_words = 8;
  static constexpr std::uint32_t group_size = 64;

  RecordKernel(const std::string& title, Denormals denormals) {
    Kernel& kernel = example_.kernel;
    kernel.name = title + (denormals == Denormals::Flush ? ", flushed" : "");
    kernel.denormals = denormals;
    kernel.workgroup_size = {b.i32(group_size), b.i32(1), b.i32(1)};
    kernel.add({.name = "records", .space = Space::Storage, .binding = {.writable = true}});
    record_ = b(Op::Add, b(Op::Mul, b.query(Op::GroupId), b.i32(group_size)), b.query(Op::LocalIndex));
  }

  Value load(Type type, std::uint32_t word) { return b.load(type, address(word)); }
  void store(std::uint32_t word, Value x) {
    b.store(address(word), b.type(x) == Type::Bool ? b(Op::Select, x, b.i32(1), b.i32(0)) : x);
  }

  fuzz::Case finish(std::uint32_t groups, const std::function<std::array<Bits, 3>()>& draw) {
    b.yield();
    example_.groups = {groups, 1, 1};
    std::vector<std::byte>& bytes = example_.inputs.emplace_back().bytes;
    bytes.resize(std::size_t{groups} * group_size * record_words * 8);
    for (std::size_t at = 0; at < bytes.size(); at += std::size_t{record_words} * 8)
      std::memcpy(&bytes[at], draw().data(), 24);
    return std::move(example_);
  }

 private:
  Address address(std::uint32_t word) { return {MemoryId{0}, record_, record_words * 8, word * 8, b.boolean(true)}; }

  fuzz::Case example_;
  Value record_ = {};

 public:
  Builder b{example_.kernel, example_.kernel.body};
};

/// The first record in which two results of a RecordKernel differ, or nothing.
inline std::string first_difference(std::span<const std::byte> found, std::span<const std::byte> expected) {
  const std::size_t byte = std::ranges::mismatch(found, expected).in1 - found.begin();
  if (byte == found.size()) return "";
  const auto record = [&](std::span<const std::byte> bytes) {
    std::array<Bits, RecordKernel::record_words> words = {};
    std::memcpy(words.data(), &bytes[byte - byte % sizeof words], sizeof words);
    return fmt::format("{:x}", fmt::join(words, " "));
  };
  return fmt::format("found {}, not {}", record(found), record(expected));
}

/// Operands that are edges, or whose results cancel, are exact, tie or underflow.
inline std::array<Bits, 3> hard_operands(fuzz::Random& random, Op op, Type type) {
  const auto draw = [&]() -> Bits {
    if (random.percent(40)) return random.edge(type);
    const Bits bits = random.percent(30) ? random.ordinary(type) : random.bits() & all_ones(type);
    if (!is_float(type)) return bits >> random.below(bit_width(type));
    return random.percent(40) ? bits & ~Bits{0} << random.below(fraction_width(type)) : bits;
  };
  std::array<Bits, 3> x = {draw(), draw(), draw()};
  if (!is_float(type) || random.percent(50)) return x;
  const auto of = [&](Op step, Bits a, Bits b) {
    return evaluate(step, {type, type}, std::array{a, b}, Denormals::Preserve);
  };
  const auto near = [&](Bits bits) { return (bits + random.below(5) - 2) & all_ones(type); };
  const Bits tiny = near(smallest_normal(type) >> random.below(3));
  if (op == Op::Fma && random.percent(60)) {
    x[2] = near(of(Op::FMul, x[0], x[1]) ^ sign_bit(type));
  } else if (op == Op::FMul || op == Op::Fma) {
    x[1] = near(of(Op::FDiv, tiny, x[0]));
    x[2] &= sign_bit(type) | 1;
  } else if (op == Op::FDiv) {
    x[0] = near(of(Op::FMul, random.percent(30) ? tiny : x[2], x[1]));
  } else if (op == Op::Sqrt) {
    x[0] = near(of(Op::FMul, x[1], near(x[1])));
  } else if (op == Op::Exp || op == Op::Exp2 || op == Op::Pow) {
    if (op == Op::Pow) x[0] = from_double(type, 2);
    x[op == Op::Pow ? 1 : 0] = near(from_double(type, -80 - random.below(300) / 4.0));
  } else if (op == Op::FConvert && type == Type::F64) {
    x[0] = from_double(type, to_double(Type::F32, random.edge(Type::F32))) + ((Bits{random.below(9)} - 4) << 27);
  } else {
    x[1] = near(x[0]) ^ (random.bits() & sign_bit(type));
  }
  return x;
}

/// Calls `visit` with a case for each float operation of that kind, at each typing that `is_wanted`, in each mode.
inline void for_each_operation(Kind wanted, std::uint32_t groups, const auto& is_wanted, const auto& visit) {
  for (const Operation& row : operations()) {
    const bool changes_sign = row.op == Op::FNeg || row.op == Op::FAbs;
    if ((changes_sign ? Kind::Arithmetic : row.kind) != wanted || row.signature.lowered_only) continue;
    for (const Typing typing : typings(row.signature))
      for (const Denormals denormals : {Denormals::Preserve, Denormals::Flush}) {
        const bool has_single = typing.operand == Type::F32 || typing.result == Type::F32;
        if (!is_wanted(row.op, typing) || (denormals == Denormals::Flush && !has_single)) continue;
        RecordKernel kernel(fmt::format("{} {} to {}", row.name, name(typing.operand), name(typing.result)), denormals);
        Values x;
        for (std::uint32_t i = 0; i < row.signature.operands.size(); ++i) x.push_back(kernel.load(typing.operand, i));
        kernel.store(3, kernel.b.emit(row.op, x, {&typing.result, 1}).front());
        fuzz::Random random(index(row.op));
        visit(kernel.finish(groups, [&] { return hard_operands(random, row.op, typing.operand); }));
      }
  }
}

/// An f32 about as small as one of the thresholds that speculation tests for.
inline Bits small_number(fuzz::Random& random) {
  if (random.percent(10)) return random.percent(50) ? 0 : random.edge(Type::F32);
  const int exponent = random.one_of({-126, -103, -100, -80, -63, -40, -40, -40, -20, 0, 0});
  const Bits field = 127 + exponent + random.one_of({-1, 0, 0, 0, 1});
  const Bits fraction = random.percent(70) ? random.below(4) : random.below(1 << 23);
  return (random.bits() & sign_bit(Type::F32)) | field << 23 | fraction;
}

/// Random arithmetic, with branches and loops, on numbers that often come close to underflow.
inline fuzz::Case underflowing_case(std::uint64_t seed, std::uint32_t groups) {
  using enum Op;
  fuzz::Random random(seed);
  RecordKernel kernel(fmt::format("underflow {}", seed), seed % 3 == 0 ? Denormals::Flush : Denormals::Preserve);
  Builder& b = kernel.b;
  const Type type = Type::F32;
  const auto pick = [&](const Values& pool) {
    return random.percent(12) ? b.constant(type, small_number(random)) : random.one_of(pool);
  };
  const auto extend = [&](Values pool, std::uint32_t steps) {
    for (; steps > 0; --steps) {
      const Op op = random.one_of({FAdd, FSub, FSub, FMul, FMul, FMul, Fma, Fma, FMin, FNeg, Floor, FDiv, Sqrt});
      Values x;
      while (x.size() < operation(op).signature.operands.size()) x.push_back(pick(pool));
      pool.push_back(b.apply(op, x));
    }
    return pool;
  };
  const auto compare = [&](const Values& pool) { return b.apply(FLt, {pick(pool), pick(pool)}); };

  Values pool = extend({kernel.load(type, 0), kernel.load(type, 1), kernel.load(type, 2)}, random.between(1, 6));
  if (random.percent(40)) {
    const auto arm = [&](Label) { b.yield({extend(pool, random.below(4)).back()}); };
    pool.push_back(b.branch(compare(pool), {&type, 1}, arm, arm).front());
  }
  if (random.percent(50))
    pool.push_back(b.loop({b.i32(0), pick(pool)}, {&type, 1}, [&](Label loop, const Values& carried) {
                      Values inner = extend({carried[1], pick(pool), pick(pool)}, random.below(3));
                      const Value is_last = b(Eq, carried[0], b(Add, b.query(GroupCount), b.i32(2)));
                      b.when(random.percent(50) ? is_last : b(Or, is_last, compare(inner)),
                             [&] { b.break_to(loop, {inner.back()}); });
                      b.yield({b(Add, carried[0], b.i32(1)), extend(inner, random.below(3)).back()});
                    }).front());
  pool = extend(pool, random.below(4));
  for (std::uint32_t i = 0; i < 4; ++i) kernel.store(3 + i, pool[pool.size() - 1 - i]);
  kernel.store(7, compare(pool));
  return kernel.finish(groups,
                       [&] { return std::array{small_number(random), small_number(random), small_number(random)}; });
}

}  // namespace samebits::passes
