// A line-by-line port of kernels/matmul.comp.
__shared__ float a_tile[16][64];
__shared__ float b_tile[16][64];

extern "C" __global__ void kernel(const float* __restrict__ operands, float* __restrict__ product) {
  unsigned n = gridDim.x * 64;
  uint2 corner = make_uint2(blockIdx.x * 64, blockIdx.y * 64);
  uint3 me = threadIdx;
  float sums[4][4];
  for (unsigned i = 0; i < 4; ++i)
    for (unsigned j = 0; j < 4; ++j) sums[i][j] = 0.0f;

  for (unsigned start = 0; start < n; start += 16) {
    for (unsigned i = 0; i < 4; ++i) {
      a_tile[me.x][me.y + 16 * i] = operands[(corner.y + me.y + 16 * i) * n + start + me.x];
      b_tile[me.y][me.x + 16 * i] = operands[n * n + (start + me.y) * n + corner.x + me.x + 16 * i];
    }
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k)
      for (unsigned i = 0; i < 4; ++i)
        for (unsigned j = 0; j < 4; ++j)
          sums[i][j] = fmaf(a_tile[k][me.y + 16 * i], b_tile[k][me.x + 16 * j], sums[i][j]);
    __syncthreads();
  }
  for (unsigned i = 0; i < 4; ++i)
    for (unsigned j = 0; j < 4; ++j) product[(corner.y + me.y + 16 * i) * n + corner.x + me.x + 16 * j] = sums[i][j];
}
