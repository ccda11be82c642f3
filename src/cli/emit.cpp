// `samebits emit`: prints a kernel in another language.
#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/files/output_file.hpp"
#include "cli/kernel_arguments.hpp"
#include "cli/text.hpp"

namespace samebits::cli {
namespace {

Target parse_target(const std::string& text) {
  if (text == "ir") return Target::Ir;
  if (text == "cuda" || text == "hip") return Target::Cuda;  // One text serves both.
  refuse(fmt::format("this version of samebits cannot emit '{}'; use --to ir, cuda or hip", text));
}

class Emit final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "emit"; }
  [[nodiscard]] std::string summary() const override { return "Print a kernel as IR text, or as exact CUDA"; }

  Options options() override {
    Options options = {{"--to", "ir|cuda|hip", "The language", &target_, true},
                       {"-o,--output", "FILE", "Where to write it (default: the standard output)", &output_}};
    kernel_.declare(options);
    return options;
  }

  void run() override {
    const Target target = parse_target(target_);
    const std::string text = kernel_.load().emit(target);
    if (output_ == "-") {
      fmt::print("{}", text);
      return;
    }
    OutputFile file(output_);
    file.write(std::as_bytes(std::span(text)));
    file.commit();
  }

 private:
  KernelArguments kernel_;
  std::string target_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> emit_command() { return std::make_unique<Emit>(); }

}  // namespace samebits::cli
