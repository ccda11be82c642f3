#version 450
// Float operations in software, on words of 32 bits. docs/profiles.md says when lowering uses them.

#extension GL_GOOGLE_include_directive : require

#define Word uint
#define SignedWord int
#define WORD_BITS 32

int leading_zeros(Word x) { return 31 - findMSB(x); }

Word high_product(Word a, Word b) {
    Word high, low;
    umulExtended(a, b, high, low);
    return high;
}

#include "soft/format.glsl"
#include "soft/comparisons.glsl"
#include "soft/conversions.glsl"
#include "soft/sums.glsl"
#include "soft/roots.glsl"

void main() {}
