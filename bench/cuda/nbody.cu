// A line-by-line port of kernels/nbody.comp.
__shared__ float4 tile[256];

extern "C" __global__ void kernel(const float4* __restrict__ bodies, float4* __restrict__ accelerations) {
  unsigned id = blockIdx.x * 256 + threadIdx.x;
  float4 here = bodies[id];
  float3 pull = make_float3(0.0f, 0.0f, 0.0f);
  for (unsigned t = 0; t < gridDim.x; ++t) {
    tile[threadIdx.x] = bodies[t * 256 + threadIdx.x];
    __syncthreads();
    for (unsigned j = 0; j < 256; ++j) {
      float3 d = make_float3(tile[j].x - here.x, tile[j].y - here.y, tile[j].z - here.z);
      float r = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 1e-4f);
      float scale = tile[j].w * r * r * r;
      pull = make_float3(pull.x + d.x * scale, pull.y + d.y * scale, pull.z + d.z * scale);
    }
    __syncthreads();
  }
  accelerations[id] = make_float4(pull.x, pull.y, pull.z, 0.0f);
}
