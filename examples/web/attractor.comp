// Particles that hop about Clifford Pickover's strange attractor, and light each pixel that they land on.
// An error in the last bit doubles every few steps, until the particle is somewhere else entirely.
#version 450
layout(local_size_x = 64) in;

struct Particle {
  vec2 place;
  uint age;
  uint unused;
};

layout(binding = 0) buffer Particles { Particle particles[]; };
// For each pixel: the hops that ended there, and the sum of their lengths in 256ths.
layout(binding = 1) buffer Picture { uint picture[]; };
layout(push_constant) uniform Clock { uint steps; };

const int side = 512;
const vec2 frequency = vec2(-1.4, 1.6);
const vec2 swirl = vec2(1.0, 0.7);
const vec2 scale = vec2(120.0, 150.0);

void main() {
  const uint i = gl_GlobalInvocationID.x;
  Particle p = particles[i];
  if (p.age == 0) p.place = vec2(i % 32, i / 32) / 32.0;

  for (uint step = 0; step < steps; ++step) {
    const vec2 next = sin(frequency * p.place.yx) + swirl * cos(frequency * p.place);
    const float hop = distance(next, p.place);
    p.place = next;
    if (++p.age < 16) continue;  // It has not reached the attractor yet.

    const ivec2 pixel = ivec2(next * scale + vec2(230.0, 240.0));
    if (any(greaterThanEqual(uvec2(pixel), uvec2(side)))) continue;
    const int at = 2 * (pixel.y * side + pixel.x);
    atomicAdd(picture[at], 1);
    atomicAdd(picture[at + 1], uint(hop * 256.0));
  }
  particles[i] = p;
}
