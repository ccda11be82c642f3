// A line-by-line port of kernels/mandelbrot.comp.
extern "C" __global__ void kernel(const float2* __restrict__ shift, unsigned* __restrict__ counts) {
  uint2 size = make_uint2(gridDim.x * 16, gridDim.y * 16);
  uint2 id = make_uint2(blockIdx.x * 16 + threadIdx.x, blockIdx.y * 16 + threadIdx.y);
  float2 c = make_float2(-0.80f + 0.1f * (id.x + shift->x) / size.x, 0.10f + 0.1f * (id.y + shift->y) / size.y);
  float2 z = make_float2(0.0f, 0.0f);
  unsigned n = 0;
  for (; n < 512 && z.x * z.x + z.y * z.y < 4.0f; ++n)
    z = make_float2(z.x * z.x - z.y * z.y + c.x, 2.0f * z.x * z.y + c.y);
  counts[id.y * size.x + id.x] = n;
}
