// `check` names the first scalar at which two devices part. The results here are made up.
#include "cli/difference.hpp"

#include <gmock/gmock.h>

namespace samebits::cli {
namespace {

class FirstDifference : public testing::Test {
 protected:
  [[nodiscard]] Arguments zeros() const {
    Arguments arguments(program);
    arguments.bind("0", device.allocate(16 + 3 * 48))
        .bind("1", device.allocate({{3, 2, 1}, TexelFormat::named("rgba8")}));
    return arguments;
  }

  [[nodiscard]] Difference after_writing(std::size_t binding, std::size_t offset, auto value) const {
    const Arguments changed = zeros();
    changed.buffer_at(binding).value().write(std::as_bytes(std::span(&value, 1)), offset);
    return first_difference(program.kernel(), zeros(), changed).value();
  }

  const Device device = Device::open("reference");
  const Program program = device.compile(Kernel::from_source(R"(#version 450
    struct Body { vec3 position; int age; mat2x4 turn; };
    layout(binding = 0, row_major) buffer World { uint count; Body bodies[]; };
    layout(binding = 1, rgba8) uniform image2D picture;
    void main() {})"));
};

TEST_F(FirstDifference, IsAbsentBetweenEqualResults) {
  EXPECT_FALSE(first_difference(program.kernel(), zeros(), zeros()));
}

TEST_F(FirstDifference, NamesTheScalarAndBothValues) {
  EXPECT_THAT(after_writing(0, 16 + 48 + 8, 1.5F), testing::FieldsAre("binding 0 (World)", 72, "bodies.position[1][2]",
                                                                      "0 (0x00000000)", "1.5 (0x3fc00000)", 2));
  EXPECT_EQ(after_writing(0, 16 + 12, -2).actual, "-2 (0xfffffffe)");
  EXPECT_EQ(after_writing(0, 16 + 12, -2).place, "bodies.age[0]");
  EXPECT_EQ(after_writing(0, 4, 1).place, "byte 4");
  EXPECT_EQ(after_writing(1, 4 * 4 + 2, std::uint8_t{1}).place, "texel (1, 1, 0).b");
}

TEST_F(FirstDifference, FindsItsWayInARowMajorMatrix) {
  EXPECT_EQ(after_writing(0, 16 + 16 + 4, 1.0F).place, "bodies.turn[0][1][0]");
  EXPECT_EQ(after_writing(0, 16 + 16 + 8, 1.0F).place, "bodies.turn[0][0][1]");
  EXPECT_EQ(after_writing(0, 16 + 16 + 28, 1.0F).place, "bodies.turn[0][1][3]");
}

}  // namespace
}  // namespace samebits::cli
