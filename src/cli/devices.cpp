// `samebits devices`: lists the devices that are present.
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "samebits/samebits.hpp"

namespace samebits::cli {
namespace {

/// A profile is measured when its device is opened. One that fails must not hide the others.
std::pair<std::string, std::string> profile_or_error(const std::string& name) try {
  return {"profile", Device::open(name).info().profile};
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Device) throw;
  return {"error", error.what()};
}

class Devices final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "devices"; }
  [[nodiscard]] std::string summary() const override { return "List the devices that are present, the fastest first"; }
  Options options() override { return {{"--json", "", "Print JSON", &json_}}; }

  void run() override {
    Json list = Json::array();
    for (const DeviceInfo& device : Device::list()) {
      Json& entry = list.emplace_back(Json{{"name", device.name}, {"description", device.description}});
      if (!json_) fmt::print("{:<11}{}\n", device.name, device.description);
      if (!device.name.starts_with("vulkan") && !device.name.starts_with("webgpu")) continue;
      const auto [key, text] = profile_or_error(device.name);
      entry[key] = text;
      if (!json_) fmt::print("{:<11}{}: {}\n", "", key, text);
    }
    if (json_) print_json(list);
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> devices_command() { return std::make_unique<Devices>(); }

}  // namespace samebits::cli
