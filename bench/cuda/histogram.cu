// A line-by-line port of kernels/histogram.comp.
__shared__ unsigned local_bins[256];

extern "C" __global__ void kernel(const unsigned* __restrict__ words, unsigned* bins) {
  unsigned me = threadIdx.x;
  local_bins[me] = 0;
  __syncthreads();
  for (unsigned i = 0; i < 64; ++i) {
    unsigned x = words[(blockIdx.x * 64 + i) * 256 + me];
    x = (x ^ (x >> 15)) * 0x9e3779b1u;
    atomicAdd(&local_bins[x >> 24], 1u);
  }
  __syncthreads();
  atomicAdd(&bins[me], local_bins[me]);
}
