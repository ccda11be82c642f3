// llvmpipe ends every loop once a vector of invocations has run 65535 iterations in all, and reports nothing. This
// makes a kernel notice.
#pragma once

#include <string>

#include "ir/builder.hpp"

namespace samebits::devices {

/// To be the last thing that a kernel does. It stores 1 at `flag` if any loop was cut short. `zero` is an i32 whose
/// value the driver's compiler cannot know.
inline void watch_loops(ir::Builder& b, ir::Value zero, const ir::Address& flag) {
  using namespace ir;
  // The driver's count of iterations never starts again. So if it has cut any loop short, it also cuts a last one.
  const Value two = b(Op::Add, zero, b.i32(2));
  const std::array results = {Type::I32};
  const Value power = b.loop({b.i32(0), b.i32(1)}, results, [&](Label loop, const Values& x) {
    b.when(b(Op::Eq, x[0], two), [&] { b.break_to(loop, {x[1]}); });
    b.yield({b(Op::Add, x[0], b.i32(1)), b(Op::Mul, x[1], b.i32(3))});
  })[0];
  b.when(b(Op::Ne, power, b.i32(9)), [&] { b.store(flag, b.i32(1)); });
}

inline Error loops_were_cut(const std::string& device) {
  return {ErrorKind::Device, "the results are wrong, because llvmpipe, the driver of " + device +
                                 ", ends all loops once invocations have run 65535 iterations; use the cpu device, or "
                                 "do less in one dispatch"};
}

}  // namespace samebits::devices
