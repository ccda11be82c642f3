// `samebits emit`: prints a kernel in another language.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "cli/files/output_file.hpp"
#include "cli/kernel_arguments.hpp"
#include "cli/text.hpp"

namespace samebits::cli {
namespace {

Target parse_target(const std::string& text) {
  if (text == "ir") return Target::Ir;
  if (text == "cuda" || text == "hip") return Target::Cuda;  // One text serves both.
  if (text == "spirv") return Target::Spirv;
  if (text == "wgsl") return Target::Wgsl;
  refuse(fmt::format("samebits cannot emit '{}'; use --to ir, spirv, wgsl, cuda or hip", text));
}

class Emit final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "emit"; }
  [[nodiscard]] std::string summary() const override {
    return "Print a kernel as IR text, or as exact SPIR-V, WGSL or CUDA";
  }

  Options options() override {
    Options options = {
        {"--to", "ir|spirv|wgsl|cuda|hip", "The language", &target_, true},
        {"--profile", "NAME", "What SPIR-V or WGSL may assume of a device (default: portable)", &profile_},
        {"--probe", "NAME", "In place of a kernel, the shader that tells whether a device has that profile", &probe_},
        {"-o,--output", "FILE", "Where to write it (default: the standard output)", &output_}};
    kernel_.declare(options, /*is_required=*/false);
    return options;
  }

  void run() override {
    const Target target = parse_target(target_);
    if (kernel_.is_given() == !probe_.empty()) refuse("emit needs either a KERNEL or --probe NAME");
    if (!probe_.empty() && !profile_.empty()) refuse("--probe names its own profile; leave out --profile");
    if (target == Target::Spirv && output_ == "-" && isatty(STDOUT_FILENO) != 0)
      refuse("SPIR-V is binary, and would garble the terminal; give -o FILE");
    const std::string text = probe_.empty() ? kernel_.load().emit(target, profile_) : emit_probe(target, probe_);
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
  std::string profile_;
  std::string probe_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> emit_command() { return std::make_unique<Emit>(); }

}  // namespace samebits::cli
