// The scopes of the names in IR text.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/text_tokens.hpp"

namespace samebits::ir::text {

/// What the names of one kind stand for.
template <typename Id>
class Names {
 public:
  explicit Names(const Tokens& tokens) : tokens_(tokens) {}

  void add(std::string_view name, Id id) {
    if (!ids_.try_emplace(name, id).second) tokens_.fail(excerpt(name) + " is already defined");
    order_.push_back(name);
  }
  [[nodiscard]] Id find(std::string_view name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end()) tokens_.fail(excerpt(name) + " is not defined here");
    return found->second;
  }
  /// Forgets afterwards whatever `parse` adds.
  void scope(auto&& parse) {
    const std::size_t outer = order_.size();
    parse();
    for (; order_.size() > outer; order_.pop_back()) ids_.erase(order_.back());
  }

 private:
  const Tokens& tokens_;
  std::unordered_map<std::string_view, Id> ids_;
  std::vector<std::string_view> order_;
};

}  // namespace samebits::ir::text
