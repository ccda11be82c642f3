// `samebits devices`: lists the devices that are present.
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "samebits/samebits.hpp"

namespace samebits::cli {
namespace {

class Devices final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "devices"; }
  [[nodiscard]] std::string summary() const override { return "List the devices that are present, the fastest first"; }
  Options options() override { return {{"--json", "", "Print JSON", &json_}}; }

  void run() override {
    Json list = Json::array();
    for (const DeviceInfo& device : Device::list()) {
      list.push_back({{"name", device.name}, {"description", device.description}});
      if (!json_) fmt::print("{:<11}{}\n", device.name, device.description);
    }
    if (json_) print_json(list);
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> devices_command() { return std::make_unique<Devices>(); }

}  // namespace samebits::cli
