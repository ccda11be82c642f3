// Turns reads, writes and queries of images into guarded accesses and the conversions of their formats.
#include "frontend/images.hpp"

#include <algorithm>

#include "frontend/formulas.hpp"

namespace samebits::frontend {
namespace {

using enum spv::Op;
using ir::Encoding;
using ir::TexelFormat;

/// The names of the values of spv::ImageFormat, in order.
// clang-format off
constexpr auto declared_formats = std::to_array<std::string_view>({
    "", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f", "r16f", "rgba16",
    "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm", "r8_snorm",
    "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i",
    "rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui"});
// clang-format on

// What an image that declares no format may have. Each costs a copy of every access.
constexpr auto usual_floats = std::to_array<std::string_view>({"rgba32f", "rgba8", "rgba16f", "rg32f", "r32f", "r8"});
constexpr auto usual_signed = std::to_array<std::string_view>({"rgba32i", "rgba8i", "rg32i", "r32i"});
constexpr auto usual_unsigned = std::to_array<std::string_view>({"rgba32ui", "rgba8ui", "rg32ui", "r32ui"});

constexpr std::uint32_t format_query = 3;

bool holds_integers(const TexelFormat& format) {
  return format.encoding == Encoding::Uint || format.encoding == Encoding::Sint;
}

/// The operands of OpTypeImage.
spv::Dim dimensionality(const Instruction& image_type) { return image_type.as<spv::Dim>(1); }
bool is_arrayed(const Instruction& image_type) { return image_type[3] != 0; }

std::size_t axes(const Instruction& image_type) {
  const std::size_t layers = is_arrayed(image_type) ? 1 : 0;
  switch (dimensionality(image_type)) {
    case spv::Dim::Dim1D:
    case spv::Dim::Buffer: return 1 + layers;
    case spv::Dim::Dim3D:
    case spv::Dim::Cube: return 3;
    default: return 2 + layers;
  }
}

const Instruction& image_type(const Place& image) {
  return *(image.type->element != nullptr ? image.type->element : image.type)->declaration;  // Past a sampled image.
}

Value shape(Emitter& b, const Place& image, std::uint32_t number) {
  return b.apply(Op::ImageShape, {}, {.memory = image.variable->binding, .number = number});
}

/// The texel's number, and whether it is inside the image.
ir::Address locate(Emitter& b, const Place& texel) {
  ir::Address address{.memory = texel.variable->binding, .index = texel.indices.back(), .guard = texel.guard};
  for (std::uint32_t axis = texel.indices.size(); axis-- > 0;) {
    const Value extent = shape(b, texel, axis);
    address.guard = b.both(address.guard, b.below(texel.indices[axis], extent));
    if (axis + 1 < texel.indices.size())
      address.index = b(Op::Add, b(Op::Mul, address.index, extent), texel.indices[axis]);
  }
  return address;
}

ir::Address channel(ir::Address texel, const TexelFormat& format, std::uint32_t i) {
  texel.stride = format.bytes();
  texel.offset = i * ir::byte_size(format.type);
  return texel;
}

/// The texel that the first two operands name, moved by the image operands from `mask_at` on. Only level 0 exists.
Place texel_at(Importer& in, const Instruction& instruction, std::size_t mask_at) {
  Emitter& b = in.b;
  Place texel = in.place(instruction[0]);
  const Values& coordinates = in.values(instruction[1]);
  if (coordinates.size() < axes(image_type(texel))) b.refuse("invalid SPIR-V: a texel has too few coordinates");
  for (const Value x : std::span(coordinates).first(axes(image_type(texel)))) {
    if (b.type(x) == Type::I64)
      texel.guard = b.both(texel.guard, b.below(x, b.integer_like(x, ir::sign_bit(Type::I32))));
    if (ir::is_float(b.type(x))) b.refuse("invalid SPIR-V: the coordinates of a texel must be integers");
    texel.indices.push_back(b.resize(x, Type::I32, true));
  }

  using Mask = spv::ImageOperandsMask;
  const auto has = [&](Mask bits) { return (instruction.as<Mask>(mask_at) & bits) != Mask::MaskNone; };
  std::size_t next = mask_at + 1;
  if (has(Mask::Lod)) {
    const Value level = in.scalar(instruction[next++]);
    texel.guard = b.both(texel.guard, b.below(level, b.integer_like(level, 1)));
  }
  if (has(Mask::ConstOffset | Mask::Offset)) {
    const Values& offset = in.values(instruction[next]);
    for (std::size_t axis = 0; axis < offset.size(); ++axis)
      texel.indices.at(axis) = b(Op::Add, texel.indices[axis], b.resize(offset[axis], Type::I32, true));
  }
  return texel;
}

using FormatAccess = std::function<Values(const TexelFormat&)>;

/// Does `access` for the format that the image has. The branches are the same for all invocations.
Values for_format(Emitter& b, const Place& image, std::span<const Type> results, const FormatAccess& access,
                  std::size_t first = 0) {
  const std::vector<std::uint32_t> formats = b.kernel()[image.variable->binding].binding.formats;
  const TexelFormat& format = ir::texel_formats.at(formats[first]);
  if (first + 1 == formats.size()) return access(format);
  return b.branch(
      b(Op::Eq, shape(b, image, format_query), b.i32(formats[first])), results,
      [&](ir::Label) { b.yield(access(format)); },
      [&](ir::Label) { b.yield(for_format(b, image, results, access, first + 1)); });
}

Value decode(Emitter& b, Value stored, const TexelFormat& format) {
  if (format.encoding == Encoding::Float) return b.float_to(stored, Type::F32);
  if (holds_integers(format)) return b.resize(stored, Type::I32, format.encoding == Encoding::Sint);
  return from_normalized(b, stored, format.encoding == Encoding::Snorm);
}

Value encode(Emitter& b, Value x, const TexelFormat& format) {
  if (format.encoding == Encoding::Float) return b.float_to(x, format.type);
  if (!holds_integers(format)) return to_normalized(b, x, format.type, format.encoding == Encoding::Snorm);
  if (format.type == Type::I32) return x;
  if (format.encoding == Encoding::Uint) return b.resize(b(Op::UMin, x, b.i32(ir::all_ones(format.type))), format.type);
  const std::uint32_t most = ir::sign_bit(format.type) - 1;
  return b.resize(b(Op::SMin, b(Op::SMax, x, b.i32(~most)), b.i32(most)), format.type);
}

Values read(Emitter& b, const Place& texel, const DataType& result) {
  const ir::Address address = locate(b, texel);
  return for_format(b, texel, result.scalars, [&](const TexelFormat& format) {
    Values stored;
    for (std::uint32_t i = 0; i < std::min<std::size_t>(format.channels, result.scalars.size()); ++i)
      stored.push_back(b.load(format.type, channel(address, format, i)));
    Values channels = each([&](Value x) { return decode(b, x, format); }, stored);
    const Value zero = b.zero(result.scalar);
    channels.resize(result.scalars.size(), zero);
    if (channels.size() == 4 && format.channels < 4)
      channels[3] = b(Op::Select, address.guard, holds_integers(format) ? b.i32(1) : b.real(Type::F32, 1), zero);
    return channels;
  });
}

Values write(Emitter& b, const Place& texel, const Values& given) {
  if (!b.kernel()[texel.variable->binding].is_writable()) b.refuse("a store to an image that is read-only");
  const ir::Address address = locate(b, texel);
  return for_format(b, texel, {}, [&](const TexelFormat& format) {
    Values channels = given;
    channels.resize(format.channels, b.zero(b.type(given[0])));
    const Values stored = each([&](Value x) { return encode(b, x, format); }, channels);
    for (std::uint32_t i = 0; i < format.channels; ++i) b.store(channel(address, format, i), stored[i]);
    return Values{};
  });
}

Values size(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  const Place& image = in.place(instruction[0]);
  const DataType& result = in.type(instruction.type);
  Values sides;
  for (std::uint32_t axis = 0; axis < result.scalars.size(); ++axis) {
    Value side = shape(b, image, axis);
    if (axis == 2 && dimensionality(image_type(image)) == spv::Dim::Cube) side = b(Op::UDiv, side, b.i32(6));
    if (instruction.op == OpImageQuerySizeLod) side = b.choose(in.scalar(instruction[1]), {side});
    sides.push_back(b.resize(side, result.scalar));
  }
  return sides;
}

}  // namespace

std::vector<std::uint32_t> image_formats(const Importer& in, const Instruction& image_type) {
  const DataType& sampled = in.type(image_type[0]);
  const bool is_multisampled = image_type[4] != 0;
  const std::uint32_t declared = image_type[6];
  if (is_multisampled || ir::bit_width(sampled.scalar) != 32 || declared >= declared_formats.size()) return {};

  std::span<const std::string_view> names = usual_floats;
  if (sampled.scalar == Type::I32) names = sampled.is_signed ? usual_signed : usual_unsigned;
  if (declared != 0) names = {&declared_formats.at(declared), 1};
  std::vector<std::uint32_t> formats;
  for (const std::string_view name : names) {
    const auto* const format = std::ranges::find(ir::texel_formats, name, &TexelFormat::name);
    if (format != ir::texel_formats.end() && holds_integers(*format) == (sampled.scalar == Type::I32))
      formats.push_back(static_cast<std::uint32_t>(format - ir::texel_formats.begin()));
  }
  return formats;
}

ir::ImageKind image_kind(const Instruction& image_type) {
  using enum ir::ImageKind;
  if (image_type[5] != 2) return Sampled;
  switch (dimensionality(image_type)) {
    case spv::Dim::Dim1D: return is_arrayed(image_type) ? LineArray : Line;
    case spv::Dim::Dim3D: return Volume;
    case spv::Dim::Cube: return is_arrayed(image_type) ? CubeArray : Cube;
    case spv::Dim::Buffer: return Buffer;
    default: return is_arrayed(image_type) ? PlaneArray : Plane;
  }
}

ir::Address texel_address(Emitter& b, const Place& texel) {
  const std::vector<std::uint32_t> formats = b.kernel()[texel.variable->binding].binding.formats;
  for (const std::uint32_t number : formats) {
    const TexelFormat& format = ir::texel_formats.at(number);
    if (format.channels != 1 || ir::bit_width(format.type) != 32) continue;
    ir::Address address = channel(locate(b, texel), format, 0);
    if (formats.size() > 1)
      address.guard = b.both(address.guard, b(Op::Eq, shape(b, texel, format_query), b.i32(number)));
    return address;
  }
  b.refuse("an atomic needs an image of format r32f, r32i or r32ui");
}

std::optional<Object> import_image(Importer& in, const Instruction& instruction) {
  Emitter& b = in.b;
  switch (instruction.op) {
    case OpImage:
    case OpSampledImage: return in.place(instruction[0]);
    case OpImageRead:
    case OpImageFetch: return read(b, texel_at(in, instruction, 2), in.type(instruction.type));
    case OpImageWrite: return write(b, texel_at(in, instruction, 3), in.values(instruction[2]));
    case OpImageTexelPointer: {
      Place texel = texel_at(in, instruction, 3);
      texel.type = in.type(instruction.type).element;
      return texel;
    }
    case OpImageQuerySize:
    case OpImageQuerySizeLod: return size(in, instruction);
    case OpImageQueryLevels: return Values{b.constant(in.type(instruction.type).scalar, 1)};
    default: break;
  }
  if (instruction.op >= OpImageSampleImplicitLod && instruction.op <= OpImageDrefGather)
    b.refuse_feature("texture sampling; read the texels with texelFetch or imageLoad");
  return std::nullopt;
}

}  // namespace samebits::frontend
