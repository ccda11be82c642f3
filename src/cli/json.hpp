// What `--json` prints.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace samebits::cli {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, and JSON must be.
inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace samebits::cli
