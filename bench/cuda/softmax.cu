// A line-by-line port of kernels/softmax.comp, after the parts of GLSL that CUDA lacks.
__device__ float subgroup_max(float x) {
  for (int distance = 1; distance < 32; distance *= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, distance));
  return x;
}

__device__ float subgroup_add(float x) {
  for (int distance = 1; distance < 32; distance *= 2) x += __shfl_xor_sync(~0u, x, distance);
  return x;
}

__shared__ float peaks[128];
__shared__ float totals[128];

extern "C" __global__ void kernel(const float* __restrict__ scores, float* __restrict__ shares) {
  const unsigned subgroups = 128 / 32;
  unsigned first = (blockIdx.y * gridDim.x + blockIdx.x) * 2048 + threadIdx.x;
  float x[16];
  float peak = -1e30f;
  for (unsigned i = 0; i < 16; ++i) {
    x[i] = 20.0f * scores[first + 128 * i];
    peak = fmaxf(peak, x[i]);
  }
  peak = subgroup_max(peak);
  if (threadIdx.x % 32 == 0) peaks[threadIdx.x / 32] = peak;
  __syncthreads();
  for (unsigned s = 0; s < subgroups; ++s) peak = fmaxf(peak, peaks[s]);

  float total = 0.0f;
  for (unsigned i = 0; i < 16; ++i) {
    x[i] = expf(x[i] - peak);
    total += x[i];
  }
  total = subgroup_add(total);
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = total;
  __syncthreads();
  total = 0.0f;
  for (unsigned s = 0; s < subgroups; ++s) total += totals[s];
  for (unsigned i = 0; i < 16; ++i) shares[first + 128 * i] = x[i] / total;
}
