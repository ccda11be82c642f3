#version 450
// Float operations in software, on words of 64 bits. docs/profiles.md says when lowering uses them.

#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#define Word uint64_t
#define SignedWord int64_t
#define WORD_BITS 64

int leading_zeros(Word x) {
    int in_high = 31 - findMSB(uint(x >> 32));
    int in_low = 63 - findMSB(uint(x));
    return in_high < 32 ? in_high : in_low;
}

Word high_product(Word a, Word b) {
    Word a_low = Word(uint(a)), b_low = Word(uint(b));
    Word lower = (a >> 32) * b_low + (a_low * b_low >> 32);
    Word upper = a_low * (b >> 32) + Word(uint(lower));
    return (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
}

#include "soft/format.glsl"
#include "soft/comparisons.glsl"
#include "soft/conversions.glsl"
#include "soft/sums.glsl"
#include "soft/roots.glsl"

void main() {}
