// The bytes of a kernel's memories, as the invocations of one workgroup see them.
#include "reference/memories.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace samebits::reference {

static_assert(std::endian::native == std::endian::little, "a value's bytes are the first of its Bits");

Memories::Memories(const ir::Kernel& kernel, std::span<const ir::Argument> arguments)
    : kernel_(kernel), arrays_(kernel.memories.size()) {
  if (std::ranges::count_if(kernel.memories, ir::is_binding, &ir::Memory::space) != std::ssize(arguments))
    throw std::logic_error("a dispatch needs one argument for each binding");
  for (const ir::Argument& argument : arguments) views_.push_back({argument.data, argument.bytes});

  for (std::size_t id = arguments.size(); id < kernel.memories.size(); ++id) {
    const ir::Memory& memory = kernel.memories[id];
    const std::uint64_t bytes = kernel.bytes(memory);
    const bool is_private = memory.space == ir::Space::Private;
    std::vector<std::byte>& array = arrays_[id];
    array.resize(is_private ? bytes * kernel.invocations() : bytes);
    const std::size_t size = byte_size(memory.element);
    for (std::size_t i = 0; i < memory.data.size(); ++i) std::memcpy(&array[i * size], &memory.data[i], size);
    views_.push_back({array.data(), bytes, is_private ? bytes : 0});
  }
}

void Memories::start_workgroup() {
  for (std::size_t id = 0; id < arrays_.size(); ++id)
    if (kernel_.memories[id].is_writable()) std::ranges::fill(arrays_[id], std::byte{0});
}

}  // namespace samebits::reference
