// A thousand steps of a chaotic map, in which one wrong bit would soon change them all.
#include <cstdio>
#include <samebits/samebits.hpp>
#include <vector>

constexpr const char* source = R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer State { float x[]; };
layout(push_constant) uniform Parameters { float rate; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  x[i] = rate * x[i] * (1.0 - x[i]);
})";

int main() try {
  const samebits::Device device = samebits::Device::open();
  const samebits::Program program = device.compile(samebits::Kernel::from_source(source));
  const samebits::Buffer state = device.upload(std::vector<float>{0.1F, 0.2F, 0.3F, 0.4F});

  samebits::Arguments arguments(program);
  arguments.bind("x", state).set("rate", 3.9F);
  for (int step = 0; step < 1000; ++step) program.dispatch({1, 1, 1}, arguments);

  std::printf("%.9g\n%s\n", state.read<float>()[0], arguments.digest().hex().c_str());
} catch (const samebits::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return static_cast<int>(error.kind());
}
