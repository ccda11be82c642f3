// Several strings as one, each after its length.
#include "devices/cache/record.hpp"

#include <cstdint>

namespace samebits::devices {

std::string pack(const std::vector<std::string_view>& fields) {
  std::string record;
  for (const std::string_view field : fields) {
    const std::uint64_t length = field.size();
    record.append(reinterpret_cast<const char*>(&length), sizeof length).append(field);
  }
  return record;
}

std::vector<std::string_view> unpack(std::string_view record) {
  std::vector<std::string_view> fields;
  for (std::uint64_t length = 0; record.size() >= sizeof length;) {
    record.remove_prefix(record.copy(reinterpret_cast<char*>(&length), sizeof length));
    fields.push_back(record.substr(0, length));
    record.remove_prefix(fields.back().size());
  }
  return fields;
}

}  // namespace samebits::devices
