#version 450
// A loop hands on bools that it has not computed: another of its own, and one from before it.
// The input is a number of rounds for each invocation.
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer In { uint rounds[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

void main() {
  uint n = gl_LocalInvocationID.x;
  bool is_odd = n % 2 == 1, now = true, before = n > 3, last = false;
  for (uint i = 0; i < rounds[n]; ++i) {
    last = is_odd;
    before = now;
    now = i % 3 == 1;
  }
  result[n] = (before ? 7 : 9) + (last ? 16 : 0);
}
