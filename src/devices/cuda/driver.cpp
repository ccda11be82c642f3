// Loads NVIDIA's driver, and turns its failures into errors.
#include "devices/cuda/driver.hpp"

#include <fmt/format.h>

namespace samebits::devices::cuda {
namespace {

SharedLibrary load_driver() {
  if (auto library = SharedLibrary::open("libcuda.so.1", "that of CUDA 11.2 or later")) return *library;
  throw Error(ErrorKind::Device,
              "cuda needs an NVIDIA GPU and its driver, and the driver's libcuda.so.1 was not found; "
              "`samebits devices` lists what is present");
}

}  // namespace

void check(const SharedLibrary& driver, const char* call, CUresult result) {
  if (result == 0) return;
  const char* words = nullptr;
  driver.function<CUresult(CUresult, const char**)>("cuGetErrorString")(result, &words);
  throw Error(ErrorKind::Device,
              fmt::format("cuda: {} (error {} from {})", words != nullptr ? words : "the driver failed", result, call));
}

Driver::Driver() : library(load_driver()) { init(0); }

}  // namespace samebits::devices::cuda
