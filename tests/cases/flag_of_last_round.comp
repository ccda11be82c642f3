#version 450
// A loop hands one bool on to another. The input is a number of rounds for each invocation.
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer In { uint rounds[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

void main() {
  uint n = gl_LocalInvocationID.x;
  bool now = true, before = n > 3;
  for (uint i = 0; i < rounds[n]; ++i) {
    before = now;
    now = i % 3 == 1;
  }
  result[n] = before ? 7 : 9;
}
