#version 450
// A branch on a long sum that is the same for the whole dispatch. Each step of it is exact.
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

float step_of(float x) { return fma(x, 3.0, fma(x, -1.0, 1.0)); }

void main() {
  float x = step_of(step_of(step_of(step_of(float(gl_NumWorkGroups.x)))));
  if (x == 31.0)
    for (uint i = 0; i < words[0]; ++i) result[2 * i + gl_LocalInvocationID.x] = words[1] + i;
}
