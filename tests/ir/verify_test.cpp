// The verifier refuses each kind of broken kernel, and names the line.
#include "ir/verify.hpp"

#include <fmt/format.h>

#include "ir/limits.hpp"
#include "ir/refusal.hpp"
#include "ir/text.hpp"

namespace samebits::ir {
namespace {

/// The body starts on line 10, unless there are routines.
Kernel kernel(std::string_view body, std::string_view routines = "", Stage stage = Stage::Source) {
  return parse(fmt::format(R"(samebits_ir 1
    workgroup_size 4
    storage @out binding 0 writable
    storage @in binding 1
    image @picture binding 2 {{ formats rgba8 }}
    constant @table i32[2] {{ 1, 2 }}
    workgroup @tile f32[4]
    private @x i32
    {} body {{
    {}
    }})",
                           routines, body),
               "k.ir", stage);
}

auto refused(const auto&... parts) { return fails_with(ErrorKind::BadInput, parts...); }

TEST(Verify, RefusesBrokenInstructions) {
  const std::pair<const char*, const char*> cases[] = {
      {"%a = add 1", "add: it takes 2 operands, not 1"},
      {"add 1, 2", "it has 1 results, not 0"},
      {"%a = add 1, 2:i64", "not defined from (i32, i64) to (i32)"},
      {"%a = add 1.0, 2.0", "not defined from (f32, f32)"},
      {"%a:i64 = add 1, 2", "to (i64)"},
      {"%a = select 1, 2, 3", "not defined"},
      {"%a:i16 = zext 1", "not defined"},
      {"%a:i64 = wrap 1", "not defined"},
      {"%a:f64 = bitcast 1", "not defined"},
      {"%a:f32 = fconvert 1.0", "not defined"},
      {"%a = sin 1.0:f64", "not defined"},
      {"%a = gang", "only lowering"},
      {"%a = local_id 3", "must be 0 to 2"},
      {"%a = image_shape @picture 4", "must be 0 to 3"},
      {"%a = image_shape @in 0", "is not an image"},
      {"%a = size @tile", "is not a binding"},
      {"%a = reduce add 3 1", "not a power of two up to 32"},
      {"%a = reduce add 64 1", "not a power of two up to 32"},
      {"%a = scan sub 1", "cannot combine i32 by sub"},
      {"%a = scan add 1.0", "cannot combine f32 by add"},
      {"%a = atomic mul @out, 1", "cannot combine i32 by mul"},
      {"%a = atomic add @x, 1", "cannot take atomics"},
      {"%a = exchange @in, 1", "is not writable"},
      {"store @in, 1", R"(storage memory "in" is not writable)"},
      {"store @table, 1", "is not writable"},
      {"store @out, true", "cannot be accessed as bool"},
      {"store @tile, 1", "an array of f32 cannot be accessed as i32"},
      {"store @out[0 * 6], 1", "multiples of 4"},
      {"store @out[0 * 8 + 4], 1:i64", "multiples of 8"},
      {"store @out[0:i64], 1", "not defined"},
      {"store @out, 1 if 1", "not defined"},
      {"clear @tile", "is not private"},
      {"if 1 { }", "its operands are (i32), and must be (bool)"},
      {"%a:i32 = if true { yield 1 }", "yield: its operands are (), and must be (i32)"},
      {"block 1 { }", "must be ()"},
      {"if (%a = true) { }", "its parameters are (bool)"},
      {"loop (%i = 0) { yield 1.0 }", "must be (i32)"},
      {"loop (%i:f32 = 0) { yield 0 }", "its parameters are (f32)"},
      {"%a:i32 = loop ^l { break ^l }", "break: its operands are ()"},
      {"yield 1", "must be ()"},
      {"%a:i32 = yield", "its results are (i32)"},
      {"yield\nfence", "nothing can follow"},
  };
  for (const auto& each : cases) EXPECT_THAT([&] { kernel(each.first); }, refused("k.ir:10: ", each.second));
}

TEST(Verify, AcceptsLoweredOperationsOnlyAfterLowering) {
  const auto lowered = [](std::string_view body) {
    return [=] { kernel(body, "routine @r (%x:i32) { }\n", Stage::Lowered); };
  };
  EXPECT_NO_THROW(lowered("%a = gang\n guarded_call @r true, %a")());
  EXPECT_THAT(lowered("guarded_call @r 1"), refused("must be (bool, i32)"));
}

TEST(Verify, RoutinesArePure) {
  const auto with = [](std::string_view routine, std::string_view body = "") {
    return [=] { kernel(body, fmt::format("routine @r () {{ {} }}\n", routine)); };
  };
  EXPECT_NO_THROW(with("clear @x\n %a:i32 = load @table\n if true { store @x, %a }", "call @r")());
  EXPECT_THAT(with("%a = local_index"), refused("pure function"));
  EXPECT_THAT(with("%a = ballot true"), refused("pure function"));
  EXPECT_THAT(with("barrier"), refused("pure function"));
  EXPECT_THAT(with("fence"), refused("pure function"));
  EXPECT_THAT(with("%a:i32 = load @in"), refused("cannot be used by a routine"));
  EXPECT_THAT(with("%a:i32 = load @x"), refused("must be cleared"));
  EXPECT_THAT(with("if true { clear @x }\n %a:i32 = load @x"), refused("must be cleared"));
  EXPECT_THAT(with("clear @x", "store @x, 1"), refused("belongs to another"));
  EXPECT_THAT(with("call @r"), refused("must come before"));
  EXPECT_THAT(with("", "call @r 1"), refused("call: its operands are (i32)"));
  EXPECT_THAT(with("", "%a:i32 = call @r"), refused("call: its results are (i32)"));
}

TEST(Verify, RefusesBrokenDeclarations) {
  const std::pair<const char*, const char*> cases[] = {
      {"workgroup_size 1.0", "a workgroup's size must be an i32"},
      {"preamble { %a = local_index }\nworkgroup_size 1", "only exact and arithmetic"},
      {"preamble { yield }\nworkgroup_size 1", "only exact and arithmetic"},
      {"workgroup_size 1\nprivate @a i32[1:i8]", "an array's length must be an i32"},
      {"workgroup_size 1\nprivate @a i32 { 1 }", "cannot have data"},
      {"workgroup_size 1\nconstant @a i32[2] { 1 }", "has 1 values"},
      {"workgroup_size 1\nuniform @a writable", "cannot be writable"},
      {"workgroup_size 1\nimage @a", "needs a format"},
      {"workgroup_size 1\nstorage @a { formats r8 }", "cannot have a format"},
      {"workgroup_size 1\nstorage @a bytes 0xffffffff", "the limit is"},
      {"workgroup_size 1\npush @a bytes 12 { member \"v\" f32[4 * 4] at 0 }", "does not fit in 12 bytes"},
      {"workgroup_size 1\nstorage @a { member \"v\" f32[0 * 0] at 0 }", "overlaps itself"},
      {"workgroup_size 1\nstorage @a binding 1\nstorage @b binding 1", "\"b\" is out of order"},
      {"workgroup_size 1\nstorage @a set 1\nstorage @b binding 1", "out of order"},
      {"workgroup_size 1\npush @a\nstorage @b binding 1", "out of order"},
      {"workgroup_size 1\nprivate @a i32\npush @b", "out of order"},
  };
  for (const auto& each : cases)
    EXPECT_THAT([&] { parse(fmt::format("samebits_ir 1\n{}\nbody {{ }}", each.first), "k.ir"); },
                refused("k.ir", each.second));
}

/// What text cannot say, but a pass could do. The printer must survive each.
TEST(Verify, RefusesBrokenStructure) {
  using Code = std::vector<Instruction>;
  const auto broken = [](void (*damage)(Code&)) {
    Kernel damaged = kernel("block ^a { %a = add 1, 2 }\n block ^b { break ^b }\n %c = add 1, 2\n store @out, %c");
    damage(damaged.body.instructions);
    EXPECT_THAT(print(damaged), testing::EndsWith("}\n"));
    return [=] { verify(damaged); };
  };
  EXPECT_NO_THROW(broken([](Code&) {})());
  const std::pair<void (*)(Code&), const char*> cases[] = {
      {[](Code& c) { c[2].operands[0] = c[0].regions[0].instructions[0].result(); }, "operand 1 is not visible"},
      {[](Code& c) { std::swap(c[2], c[3]); }, "operand 3 is not visible"},
      {[](Code& c) { c[2].operands[1] = c[2].result(); }, "operand 2 is not visible"},
      {[](Code& c) { c[3].operands[2] = Value{9999}; }, "operand 3 is not visible"},
      {[](Code& c) { c[2].results = c[0].regions[0].instructions[0].results; }, "defined twice"},
      {[](Code& c) { c[2].results = {c[2].operands[0]}; }, "only a new value"},
      {[](Code& c) { c[2].results = {Value{9999}}; }, "not a value of this kernel"},
      {[](Code& c) { c[0].regions[0].parameters = {Value{9999}}; }, "not a value of this kernel"},
      {[](Code& c) { c[1].attributes.label = c[0].attributes.label; }, "a label of its own"},
      {[](Code& c) { c[1].attributes.label = Label{9999}; }, "a label of its own"},
      {[](Code& c) { c[1].regions[0].instructions[0].attributes = c[0].attributes; }, "an enclosing construct"},
      {[](Code& c) { c[0].regions[0].instructions.clear(); }, "must end in a yield or a break"},
      {[](Code& c) { c.pop_back(); }, "must end in a yield or a break"},
      {[](Code& c) { c[0].regions.clear(); }, "it has 1 regions, not 0"},
      {[](Code& c) { c[2].regions.emplace_back(); }, "cannot have a region"},
      {[](Code& c) { c[3].operands.clear(); }, "takes 3 operands"},
      {[](Code& c) { c[3].attributes.memory = MemoryId{9999}; }, "its memory does not exist"},
      {[](Code& c) { c[3].attributes.number = 1; }, "an attribute of another operation"},
      {[](Code& c) { c[3].location.file = 1; }, "its source file is unknown"},
  };
  for (const auto& [damage, message] : cases) EXPECT_THAT(broken(damage), refused(message));
}

/// Routines that each call the one before, so many times.
std::string chain(std::uint32_t routines, int calls) {
  std::string text = "routine @r0 () { }\n";
  for (std::uint32_t i = 1; i < routines; ++i) {
    text += fmt::format("routine @r{} () {{\n", i);
    for (int call = 0; call < calls; ++call) text += fmt::format("call @r{}\n", i - 1);
    text += "}\n";
  }
  return text;
}

TEST(Verify, LimitsCountCallsAsInlined) {
  EXPECT_NO_THROW(kernel("call @r15", chain(16, 2)));
  EXPECT_THAT([] { kernel("", chain(100, 2)); }, refused("instructions once inlined"));
  EXPECT_NO_THROW(kernel("", chain(limits::nesting, 1)));
  EXPECT_THAT([] { kernel("", chain(limits::nesting + 1, 1)); }, refused("nest more than 256 deep"));
}

}  // namespace
}  // namespace samebits::ir
