// A line-by-line port of kernels/raymarch.comp, after the parts of GLSL that CUDA lacks.
__device__ float3 vec3(float x, float y, float z) { return make_float3(x, y, z); }
__device__ float3 vec3(float s) { return make_float3(s, s, s); }
__device__ float3 operator+(float3 a, float3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ float3 operator-(float3 a, float3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ float3 operator*(float s, float3 a) { return vec3(s * a.x, s * a.y, s * a.z); }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float length(float3 a) { return sqrtf(dot(a, a)); }
__device__ float3 normalize(float3 a) { return rsqrtf(dot(a, a)) * a; }
__device__ float3 reflect(float3 i, float3 n) { return i - 2.0f * dot(n, i) * n; }
__device__ float3 mix(float3 a, float3 b, float t) { return (1.0f - t) * a + t * b; }
__device__ float mod(float x, float y) { return x - y * floorf(x / y); }
__device__ unsigned unorm8(float x) { return __float2uint_rn(__saturatef(x) * 255.0f); }

__device__ float distance_to_scene(float3 p) {
  float3 cell = vec3(mod(p.x, 3.0f) - 1.5f, p.y, mod(p.z, 3.0f) - 1.5f);
  float sphere = length(cell) - 0.8f;
  if (sphere < 0.1f) sphere += 0.02f * sinf(12.0f * p.y);
  return fminf(sphere, p.y + 0.8f);
}

__device__ float3 normal_at(float3 p) {
  const float e = 1e-3f;
  return normalize(vec3(distance_to_scene(p + vec3(e, 0, 0)), distance_to_scene(p + vec3(0, e, 0)),
                        distance_to_scene(p + vec3(0, 0, e))) -
                   vec3(distance_to_scene(p)));
}

__device__ float3 shade(float3 eye, float3 ray) {
  const float3 sky = vec3(0.5f, 0.7f, 0.9f), sun = vec3(0.48f, 0.8f, -0.36f);
  float t = 0.0f;
  for (int i = 0; i < 96 && t < 40.0f; ++i) {
    float d = distance_to_scene(eye + t * ray);
    if (d < 1e-3f) {
      float3 n = normal_at(eye + t * ray);
      float gloss = powf(fmaxf(dot(reflect(ray, n), sun), 1e-2f), 16.0f);
      return mix(sky, (0.1f + fmaxf(dot(n, sun), 0.0f)) * vec3(0.8f, 0.4f, 0.2f) + vec3(gloss), expf(-0.06f * t));
    }
    t += d;
  }
  return sky;
}

extern "C" __global__ void kernel(const float4* __restrict__ offset, unsigned* __restrict__ pixels) {
  uint2 size = make_uint2(gridDim.x * 16, gridDim.y * 16);
  uint2 id = make_uint2(blockIdx.x * 16 + threadIdx.x, blockIdx.y * 16 + threadIdx.y);
  float2 uv = make_float2((id.x + 0.5f) / size.x - 0.5f, (id.y + 0.5f) / size.y - 0.5f);
  float3 colour =
      shade(vec3(0.0f, 2.0f, 0.0f) + vec3(offset->x, offset->y, offset->z), normalize(vec3(uv.x, -uv.y - 0.35f, 1.0f)));
  pixels[id.y * size.x + id.x] =
      unorm8(sqrtf(colour.x)) | unorm8(sqrtf(colour.y)) << 8 | unorm8(sqrtf(colour.z)) << 16 | unorm8(1.0f) << 24;
}
