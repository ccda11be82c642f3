// The bytes of a kernel's memories, as the invocations of one workgroup see them.
#pragma once

#include <span>

#include "reference/invocation.hpp"

namespace samebits::reference {

class Memories {
 public:
  struct View {
    std::byte* data = nullptr;
    std::uint64_t bytes = 0;
    std::uint64_t pitch = 0;  ///< From one invocation's copy to the next. Zero unless the memory is private.

    [[nodiscard]] std::byte* of(Invocation invocation) const { return data + invocation * pitch; }
  };

  Memories(const ir::Kernel& kernel, std::span<const ir::Argument> arguments);

  /// Zeroes workgroup and private memory.
  void start_workgroup();
  View operator[](ir::MemoryId id) const { return views_[index(id)]; }

 private:
  const ir::Kernel& kernel_;
  std::vector<std::vector<std::byte>> arrays_;
  std::vector<View> views_;
};

}  // namespace samebits::reference
