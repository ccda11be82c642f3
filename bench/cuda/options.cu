// A line-by-line port of kernels/options.comp.
__device__ float normal_cdf(float x) { return 1.0f / (1.0f + expf(-x * (1.5976f + 0.07056f * x * x))); }

extern "C" __global__ void kernel(const float4* __restrict__ contracts, float2* __restrict__ prices) {
  unsigned i = blockIdx.y * gridDim.x * 256 + blockIdx.x * 256 + threadIdx.x;
  float4 u = contracts[i];
  float4 c = make_float4(50.0f + 50.0f * u.x, 50.0f + 50.0f * u.y, 0.5f + 4.0f * u.z, 0.2f + 0.4f * u.w);
  const float rate = 0.03f;
  float spot = c.x, strike = c.y, years = c.z, spread = c.w * sqrtf(years);
  float d1 = (logf(spot / strike) + rate * years) / spread + 0.5f * spread;
  float discounted = strike * expf(-rate * years);
  float call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
  prices[i] = make_float2(call, call - spot + discounted);
}
