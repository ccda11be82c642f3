// Runs a few lines of IR text on the reference.
#pragma once

#include <fmt/format.h>

#include "ir/specialize.hpp"
#include "ir/text.hpp"
#include "reference/interpreter.hpp"

namespace samebits::reference {

using Words = std::vector<std::uint32_t>;

struct Job {
  std::string size = "4";  ///< Of a workgroup.
  ir::Groups groups = {1, 1, 1};
  Words data = Words(4);
  std::string declarations = {};
  Options options = {};
};

/// Returns what @data holds afterwards. The body has %i for its local index, and starts on line 10 of k.ir unless the
/// job has declarations.
inline Words run_text(std::string_view body, Job job = {}) {
  const std::string text = fmt::format(R"(samebits_ir 1
    workgroup_size {}
    storage @data binding 0 writable
    workgroup @tile i32[64]
    private @own i32[2]
    {}

    body {{
      %i = local_index
      {}
    }})",
                                       job.size, job.declarations, body);
  const std::span bytes = std::as_writable_bytes(std::span(job.data));
  const ir::Argument argument{bytes.data(), static_cast<std::uint32_t>(bytes.size())};
  run(ir::specialize(ir::parse(text, "k.ir")), job.groups, {&argument, 1}, job.options);
  return job.data;
}

}  // namespace samebits::reference
