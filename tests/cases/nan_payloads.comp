#version 450
// A select, a negation and an absolute value keep a NaN's payload, even where a compiler could see a minimum or a float
// instruction in them. Arithmetic, even by one, gives the canonical NaN.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float src[]; };
layout(binding = 1) buffer Output { float dst[][9]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    float x = src[i];
    dst[i][0] = x > 1.0 ? 1.0 : x;
    dst[i][1] = x < 0.0 ? 0.0 : x;
    dst[i][2] = x < 0.0 ? -x : x;
    dst[i][3] = -x;
    dst[i][4] = abs(x);
    dst[i][5] = uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000u);
    dst[i][6] = x * 1.0;
    dst[i][7] = -(x * 1.0);
    dst[i][8] = (i & 1u) == 0u ? x : x * 1.0;
}
