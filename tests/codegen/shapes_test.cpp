// Shape analysis, on the addresses that real kernels compute.
#include "codegen/llvm/shapes.hpp"

#include <gtest/gtest.h>

#include "ir/builder.hpp"

namespace samebits::codegen::simd {
namespace {

using enum ir::Op;

class ShapeTest : public testing::Test {
 protected:
  using RowAndStep = std::pair<std::uint32_t, std::uint32_t>;

  RowAndStep shape(ir::Value value, Shapes::Certainty certainty = Shapes::Certainty::Proved) const {
    const Shape found = Shapes(kernel, 32, certainty)[value];
    return {found.row, found.step};
  }

  ir::Kernel kernel;
  ir::Builder b{kernel, kernel.body};
  const ir::Value lane = b.query(GangLane);
  const ir::Value unknown = b.query(GroupId);
  const ir::Value local_index = b(Add, b(Mul, unknown, b.i32(32)), lane);
};

TEST_F(ShapeTest, FindsTheRowsOfATwoDimensionalWorkgroup) {
  const ir::Value x = b(And, local_index, b.i32(15));
  const ir::Value y = b(LShr, local_index, b.i32(4));
  EXPECT_EQ(shape(x), RowAndStep(16, 1));
  EXPECT_EQ(shape(y), RowAndStep(16, 0));
  EXPECT_EQ(shape(b(Add, b(Mul, y, unknown), b(Mul, x, b.i32(3)))), RowAndStep(16, 3));
}

TEST_F(ShapeTest, KnowsThatAnUnalignedRowMayBeCutAnywhere) {
  EXPECT_EQ(shape(b(And, b(Add, local_index, b.i32(4)), b.i32(15))), RowAndStep(4, 1));
  EXPECT_EQ(shape(b(And, b(Add, lane, unknown), b.i32(15))), RowAndStep(1, 0));
  EXPECT_EQ(shape(b(UDiv, local_index, b.i32(24))), RowAndStep(8, 0));
}

TEST_F(ShapeTest, OnlyGuessesThroughAClamp) {
  const ir::Value clamped = b(SMin, b(SMax, b(Sub, local_index, b.i32(2)), b.i32(0)), unknown);
  EXPECT_EQ(shape(clamped), RowAndStep(1, 0));
  EXPECT_EQ(shape(clamped, Shapes::Certainty::Likely), RowAndStep(32, 1));
}

TEST_F(ShapeTest, FollowsACounterRoundALoop) {
  ir::Values counters;
  b.loop({lane, lane}, {}, [&](ir::Label, const ir::Values& parameters) {
    counters = parameters;
    b.yield({b(Add, parameters[0], unknown), b(Add, parameters[1], lane)});
  });
  EXPECT_EQ(shape(counters[0]), RowAndStep(32, 1));
  EXPECT_EQ(shape(counters[1]), RowAndStep(1, 0));
}

}  // namespace
}  // namespace samebits::codegen::simd
