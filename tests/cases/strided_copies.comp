#version 450
// Loops with a long step that load and store, of which a GPU runs several rounds as one. The input is a first and a last
// counter for each invocation. The second loop moves its own end.
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint bounds[]; };
layout(binding = 1) buffer Out { uint result[]; };

void main() {
  uint n = gl_LocalInvocationID.x;
  uint first = bounds[2 * n], last = bounds[2 * n + 1];
  for (uint i = first; i < last; i += 33) result[2 * n] = 3 * result[2 * n] + bounds[i & 7];
  result[2 * n + 1] = 100 * n + 50;
  for (uint i = 0; i < result[2 * n + 1]; i += 5) result[2 * n + 1] = (bounds[n] & 7) + 3 * i / 4 + 20;
}
