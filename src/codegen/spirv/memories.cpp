// Declares the bindings and arrays of a kernel, and prints their accesses.
#include "codegen/spirv/memories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "ir/usage.hpp"

namespace samebits::codegen::spirv {
namespace {

using enum spv::Op;
using ir::Instruction;
using ir::MemoryId;
using ir::Op;
using ir::Space;
using spv::Decoration;
using spv::StorageClass;

/// A storage buffer is a Uniform with the decoration BufferBlock, as SPIR-V 1.0 has it.
StorageClass storage_class(Space space) {
  if (space == Space::Push) return StorageClass::PushConstant;
  if (space == Space::Workgroup) return StorageClass::Workgroup;
  return ir::is_binding(space) ? StorageClass::Uniform : StorageClass::Private;
}

/// An engine's range of push constants need not start at zero.
std::uint32_t first_word(const ir::Memory& memory) {
  const std::vector<ir::Member>& members = memory.binding.members;
  if (memory.space != Space::Push || members.empty()) return 0;
  return std::ranges::min(members, {}, &ir::Member::offset).offset / 4;
}

/// Of a uniform buffer or of push constants.
std::uint32_t declared_elements(const ir::Memory& memory, std::uint32_t element_bytes) {
  return std::max((memory.binding.fixed_bytes + element_bytes - 1) / element_bytes - first_word(memory), 1U);
}

spv::Op atomic_opcode(const Instruction& atomic) {
  if (atomic.op != Op::Atomic) return atomic.op == Op::Exchange ? OpAtomicExchange : OpAtomicCompareExchange;
  switch (atomic.attributes.combine) {
    case Op::Add: return OpAtomicIAdd;
    case Op::And: return OpAtomicAnd;
    case Op::Or: return OpAtomicOr;
    case Op::Xor: return OpAtomicXor;
    case Op::UMin: return OpAtomicUMin;
    case Op::UMax: return OpAtomicUMax;
    case Op::SMin: return OpAtomicSMin;
    case Op::SMax: return OpAtomicSMax;
    default: throw std::logic_error("lowering has left a float atomic in a shader");
  }
}

}  // namespace

Memories::Memories(const ir::Kernel& kernel, Scalars& scalars, Code& code, bool is_hosted)
    : kernel_(kernel),
      scalars_(scalars),
      code_(code),
      module_(code.module),
      is_hosted_(is_hosted),
      declared_(kernel.memories.size()) {
  for_each_instruction(kernel, [&](const Instruction& each) {
    synchronizes_ |= each.op == Op::Barrier || each.op == Op::SubgroupBarrier || each.op == Op::Fence;
    if (ir::is_access(each.op))
      (each.op == Op::Load ? declared_[index(each.attributes.memory)].is_loaded
                           : declared_[index(each.attributes.memory)].is_written) = true;
  });

  const std::vector<ir::MemoryUse> uses = ir::memory_uses(kernel);
  for (std::uint32_t n = 0; n < uses.size(); ++n) {
    const ir::Memory& memory = kernel.memories[n];
    using Mask = spv::MemorySemanticsMask;
    if (uses[n].written && ir::is_binding(memory.space))
      written_classes_ = written_classes_ | (memory.space == Space::Image ? Mask::ImageMemory : Mask::UniformMemory);

    // Unused bindings are declared too, for an engine that makes its layout by reflection.
    if (memory.space == Space::Image) {
      if (uses[n].used || Image::can_declare(memory)) declared_[n].image.emplace(memory, code);
    } else if (memory.space == Space::Uniform) {
      if (uses[n].used && memory.binding.fixed_bytes == 0)
        throw Error(ErrorKind::BadInput, fmt::format("the uniform buffer '{}' must declare its bytes", memory.name));
      buffer_view(MemoryId{n}, module_.vector(module_.word(), 4), 16);
    } else if (ir::is_binding(memory.space)) {
      if (uses[n].used || !is_hosted || memory.space == Space::Push) buffer_view(MemoryId{n}, module_.word(), 4);
    } else if (uses[n].used) {
      declare_array(MemoryId{n});
    }
  }
}

void Memories::declare_array(MemoryId id) {
  const ir::Memory& memory = kernel_[id];
  Declared& array = declared_[index(id)];
  // SPIR-V has no empty array, and a load whose guard fails reads the first element.
  if (const auto length = kernel_.constant_bits(memory.length)) {
    array.length = module_.number(std::max<ir::Bits>(*length, 1));
  } else {
    const Id symbol = scalars_[memory.length];
    array.length = code_.word(OpSelect, {code_.test(OpIEqual, {symbol, module_.number(0)}), module_.number(1), symbol});
  }
  const Id element = module_.holder(memory.element);
  const Id type = module_.declare(OpTypeArray, {element, array.length});

  Words initializer;
  if (memory.space == Space::Constant) {
    Words elements;
    for (const ir::Bits bits : memory.data) elements.push_back(module_.constant(memory.element, bits));
    if (elements.empty()) elements.push_back(module_.constant(memory.element, 0));
    initializer = {module_.constant(OpConstantComposite, type, {elements})};
  }
  module_.name(array.views[element].variable = module_.variable(storage_class(memory.space), type, initializer),
               memory.name);
}

const Memories::View& Memories::buffer_view(MemoryId id, Id element, std::uint32_t bytes) {
  View& view = declared_[index(id)].views[element];
  if (view.variable != 0) return view;
  const ir::Memory& memory = kernel_[id];
  const bool is_storage = memory.space == Space::Storage;
  const Id array =
      is_storage ? module_.declare_distinct(OpTypeRuntimeArray, {element})
                 : module_.declare_distinct(OpTypeArray, {element, module_.number(declared_elements(memory, bytes))});
  module_.decorate(array, {Decoration::ArrayStride, bytes});
  view.block = module_.declare_distinct(OpTypeStruct, {array});
  module_.decorate(view.block, {is_storage ? Decoration::BufferBlock : Decoration::Block});
  module_.decorate_first_member(view.block, {Decoration::Offset, 4 * first_word(memory)});
  if (is_storage && !memory.binding.writable) module_.decorate_first_member(view.block, {Decoration::NonWritable});
  view.variable = module_.variable(storage_class(memory.space), view.block);
  module_.name(view.variable, memory.name);
  module_.name(view.block, memory.binding.aliases.empty() ? memory.name : memory.binding.aliases.front());
  return view;
}

const Image& Memories::image(MemoryId id) { return declared_[index(id)].image.value(); }

void Memories::finish() {
  for (std::size_t n = 0; n < declared_.size(); ++n) {
    const ir::Memory& memory = kernel_.memories[n];
    const Declared& declared = declared_[n];
    if (!ir::is_binding(memory.space) || memory.space == Space::Push) continue;
    const auto bind = [&](Id variable) {
      module_.decorate(variable, {Decoration::DescriptorSet, memory.binding.set});
      module_.decorate(variable, {Decoration::Binding, memory.binding.number});
    };
    const bool carries_messages = synchronizes_ && declared.is_loaded && declared.is_written;
    if (declared.image) {
      bind(declared.image->variable());
      if (carries_messages) module_.decorate(declared.image->variable(), {Decoration::Coherent});
    }
    for (const auto& [element, view] : declared.views) {
      bind(view.variable);
      if (carries_messages) module_.decorate_first_member(view.block, {Decoration::Coherent});
      if (declared.is_written && declared.views.size() > 1)
        module_.decorate(view.variable, {Decoration::Aliased});
      else if (is_hosted_)
        module_.decorate(view.variable, {Decoration::Restrict});
    }
  }
}

Id Memories::size(MemoryId id) {
  if (kernel_[id].space != Space::Storage) return module_.number(kernel_[id].binding.fixed_bytes);
  const Id words = code_.word(OpArrayLength, {buffer_view(id, module_.word(), 4).variable, 0});
  return code_.word(OpIMul, {words, module_.number(4)});
}

Id Memories::first_push_constant() {
  const auto place = std::ranges::find(kernel_.memories, Space::Push, &ir::Memory::space) - kernel_.memories.begin();
  return code_.word(OpLoad, {pointer(static_cast<MemoryId>(place), module_.word(), 4, module_.number(0))});
}

void Memories::clear(MemoryId id) {
  const Id element = module_.holder(kernel_[id].element);
  const Id zero = module_.constant(kernel_[id].element, 0);
  code_.loop({module_.word()}, {module_.number(0)}, {}, [&](const Words& i) {
    code_.perform(OpStore, {pointer(id, element, 0, i[0]), zero});
    const Id next = code_.word(OpIAdd, {i[0], module_.number(1)});
    const Id is_last = code_.test(OpUGreaterThanEqual, {next, declared_[index(id)].length});
    code_.when(is_last, {}, [&] { return code_.leave_loop({}), Words(); });
    return Words{next};
  });
}

Id Memories::element_index(const Instruction& access, std::uint32_t element_bytes) {
  const std::uint32_t step = access.attributes.stride / element_bytes;
  const std::uint32_t start = access.attributes.offset / element_bytes - first_word(kernel_[access.attributes.memory]);
  if (const auto index = kernel_.constant_bits(access.operands[0])) return module_.number(*index * step + start);
  Id index = scalars_[access.operands[0]];
  if (step != 1) index = code_.word(OpIMul, {index, module_.number(step)});
  return start == 0 ? index : code_.word(OpIAdd, {index, module_.number(start)});
}

Id Memories::pointer(MemoryId id, Id element, std::uint32_t bytes, Id index) {
  const Space space = kernel_[id].space;
  const Id type = module_.pointer(storage_class(space), element);
  const auto only_variable = [&] { return declared_[ir::index(id)].views.begin()->second.variable; };
  // This changes no index that is used, but makes it a value of its own. Mesa 22 lets a loop's next counter overwrite
  // the present one while that is still needed as the index of a store, which then reaches the next element.
  if (space == Space::Private)
    index =
        code_.word(GLSLstd450UMin, {index, code_.word(OpISub, {declared_[ir::index(id)].length, module_.number(1)})});
  if (!ir::is_binding(space)) return code_(OpAccessChain, type, {only_variable(), index});
  if (space != Space::Uniform)
    return code_(OpAccessChain, type, {buffer_view(id, element, bytes).variable, module_.number(0), index});
  // The elements of an array in a uniform buffer are at least 16 bytes apart.
  const Id row = code_.word(OpShiftRightLogical, {index, module_.number(2)});
  const Id column = code_.word(OpBitwiseAnd, {index, module_.number(3)});
  return code_(OpAccessChain, type, {only_variable(), module_.number(0), row, column});
}

Id Memories::pointer(const Instruction& access, Id index) {
  const ir::Type type = kernel_.accessed_type(access);
  return pointer(access.attributes.memory, module_.holder(type), ir::byte_size(type), index);
}

Id Memories::combined_guard(std::span<const Instruction> run, spv::Op combine) {
  Id guard = scalars_[run.front().operands[1]];
  for (std::size_t i = 1; i < run.size(); ++i)
    if (run[i].operands[1] != run[i - 1].operands[1])
      guard = code_.test(combine, {guard, scalars_[run[i].operands[1]]});
  return guard;
}

Id Memories::or_zero(const Instruction& load, Id value) {
  if (kernel_.constant_bits(load.operands[1]) == 1) return value;
  const ir::Type type = kernel_.accessed_type(load);
  return code_(OpSelect, module_.holder(type), {scalars_[load.operands[1]], value, module_.constant(type, 0)});
}

void Memories::note(const Instruction& instruction) {
  const MemoryId memory = instruction.attributes.memory;
  if (ir::is_access(instruction.op) && ir::is_binding(kernel_[memory].space))
    has_touched_written_ |= declared_[index(memory)].is_written;
}

std::size_t Memories::access(std::span<const Instruction> run) {
  const Instruction& first = run.front();
  note(first);
  if (kernel_[first.attributes.memory].space == Space::Image && (first.op == Op::Load || first.op == Op::Store))
    return access_texel(run);
  const std::uint32_t width = vector_width(run);
  run = run.first(std::min<std::size_t>(run.size(), width));
  if (first.op == Op::Load && width > 1) {
    load_vector(run, width);
  } else if (width > 1) {
    store_vector(run);
  } else if (first.op == Op::Store) {
    store(first);
  } else {
    scalars_.bind(first.result(), first.op == Op::Load ? load(first) : atomic(first));
  }
  return run.size();
}

/// With no branch: where the guard fails, it loads an element that exists and drops it.
Id Memories::load(const Instruction& access) {
  const ir::Memory& memory = kernel_[access.attributes.memory];
  const ir::Type type = kernel_.accessed_type(access);
  const auto guard = kernel_.constant_bits(access.operands[1]);
  if (guard == 0) return module_.constant(type, 0);
  Id index = element_index(access, ir::byte_size(type));
  // The index of a push constant must be the same in all invocations, which a guard need not be.
  if (!guard && memory.space == Space::Push) {
    index = code_.word(GLSLstd450UMin, {index, module_.number(declared_elements(memory, 4) - 1)});
  } else if (!guard) {
    index = code_.word(OpSelect, {scalars_[access.operands[1]], index, module_.number(0)});
  }
  return or_zero(access, code_(OpLoad, module_.holder(type), {pointer(access, index)}));
}

void Memories::store(const Instruction& access) {
  code_.when(scalars_[access.operands[1]], {}, [&] {
    const Id index = element_index(access, ir::byte_size(kernel_.accessed_type(access)));
    code_.perform(OpStore, {pointer(access, index), scalars_[access.operands[2]]});
    return Words();
  });
}

Id Memories::atomic(const Instruction& access) {
  const ir::Type type = kernel_.accessed_type(access);
  const Space space = kernel_[access.attributes.memory].space;
  if (type == ir::Type::I64) module_.require(spv::Capability::Int64Atomics);
  const Id scope = module_.number(space == Space::Workgroup ? spv::Scope::Workgroup : spv::Scope::Device);
  const Id relaxed = module_.number(0);
  const bool only_reads = space == Space::Workgroup && access.op == Op::Atomic && access.attributes.combine == Op::Or &&
                          kernel_.constant_bits(access.operands[2]) == 0;
  const auto apply = [&](Id element, Id address, const Words& x) {
    if (only_reads) return code_(OpAtomicLoad, element, {address, scope, relaxed});
    return x.size() == 1 ? code_(atomic_opcode(access), element, {address, scope, relaxed, x[0]})
                         : code_(atomic_opcode(access), element, {address, scope, relaxed, relaxed, x[1], x[0]});
  };
  return code_.when(scalars_[access.operands[1]], {module_.holder(type)}, [&]() -> Words {
    const Words x = scalars_[std::span(access.operands).subspan(2)];
    if (space == Space::Image) return {image(access.attributes.memory).atomic(scalars_[access.operands[0]], x, apply)};
    return {apply(module_.holder(type), pointer(access, element_index(access, ir::byte_size(type))), x)};
  })[0];
}

/// The words of the aligned vector that covers the start of a run; one if there is none.
std::uint32_t Memories::vector_width(std::span<const Instruction> run) const {
  const Instruction& first = run.front();
  const ir::Attributes& at = first.attributes;
  if (kernel_[at.memory].space != Space::Storage || ir::byte_size(kernel_.accessed_type(first)) != 4) return 1;
  const std::uint32_t alignment = 1U << std::countr_zero(at.stride | at.offset | 16);
  const std::size_t wanted =
      is_hosted_ && first.op == Op::Load ? std::bit_ceil(run.size()) : std::bit_floor(run.size());
  return std::min<std::uint32_t>(alignment / 4, wanted);
}

void Memories::load_vector(std::span<const Instruction> run, std::uint32_t width) {
  const Id type = module_.vector(module_.word(), width);
  const auto load_at = [&](Id index) {
    const Id vector = code_(OpLoad, type, {pointer(run.front().attributes.memory, type, 4 * width, index)});
    Words words;
    while (words.size() < run.size()) words.push_back(code_.word(OpCompositeExtract, {vector, words.size()}));
    return words;
  };
  const Id index = element_index(run.front(), 4 * width);
  Words words;
  if (is_hosted_) {
    // If any word is inside the buffer, the others are inside its padding.
    words = load_at(code_.word(OpSelect, {combined_guard(run, OpLogicalOr), index, module_.number(0)}));
    for (std::size_t i = 0; i < run.size(); ++i) words[i] = or_zero(run[i], words[i]);
  } else {
    const auto one_by_one = [&] {
      Words each;
      for (const Instruction& access : run) each.push_back(load(access));
      return each;
    };
    words = code_.branch(
        combined_guard(run, OpLogicalAnd), Words(width, module_.word()), [&] { return load_at(index); }, one_by_one);
  }
  for (std::size_t i = 0; i < run.size(); ++i) scalars_.bind(run[i].result(), words[i]);
}

void Memories::store_vector(std::span<const Instruction> run) {
  const auto bytes = static_cast<std::uint32_t>(4 * run.size());
  const Id type = module_.vector(module_.word(), run.size());
  const auto at_once = [&] {
    Words words;
    for (const Instruction& access : run) words.push_back(scalars_[access.operands[2]]);
    const Id address = pointer(run.front().attributes.memory, type, bytes, element_index(run.front(), bytes));
    code_.perform(OpStore, {address, code_(OpCompositeConstruct, type, {words})});
    return Words();
  };
  code_.branch(combined_guard(run, OpLogicalAnd), {}, at_once, [&] {
    for (const Instruction& access : run) store(access);
    return Words();
  });
}

std::size_t Memories::access_texel(std::span<const Instruction> run) {
  const Instruction& first = run.front();
  const Image& target = image(first.attributes.memory);
  const std::uint32_t start = first.attributes.offset / ir::byte_size(kernel_.accessed_type(first));
  std::size_t count = 1;
  while (count < run.size() && start + count < target.channels() && run[count].operands[1] == first.operands[1])
    ++count;

  const Id texel = scalars_[first.operands[0]];
  const bool is_load = first.op == Op::Load;
  const Words loaded = code_.when(scalars_[first.operands[1]], Words(is_load ? count : 0, module_.word()), [&] {
    Words channels = is_load || count < target.channels() ? target.read(texel) : Words(count);
    if (is_load) return Words(&channels[start], &channels[start] + count);
    for (std::size_t i = 0; i < count; ++i) channels[start + i] = scalars_[run[i].operands[2]];
    target.write(texel, channels);
    return Words();
  });
  for (std::size_t i = 0; i < loaded.size(); ++i) scalars_.bind(run[i].result(), loaded[i]);
  return count;
}

}  // namespace samebits::codegen::spirv
