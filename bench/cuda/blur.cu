// A line-by-line port of kernels/blur.comp.
extern "C" __global__ void kernel(const float* __restrict__ source, float* __restrict__ blurred) {
  const float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  int2 size = make_int2(gridDim.x * 32, gridDim.y * 8);
  int2 here = make_int2(blockIdx.x * 32 + threadIdx.x, blockIdx.y * 8 + threadIdx.y);
  float sum = 0.0f;
  for (int y = -2; y <= 2; ++y)
    for (int x = -2; x <= 2; ++x) {
      int2 at = make_int2(min(max(here.x + x, 0), size.x - 1), min(max(here.y + y, 0), size.y - 1));
      sum += weights[y + 2] * weights[x + 2] * source[at.y * size.x + at.x];
    }
  blurred[here.y * size.x + here.x] = sum;
}
