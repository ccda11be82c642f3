// Several strings as one, each after its length, so that no two lists give the same bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samebits::devices {

std::string pack(const std::vector<std::string_view>& fields);

/// The fields that `pack` was given, as views into `record`.
std::vector<std::string_view> unpack(std::string_view record);

}  // namespace samebits::devices
