// The inverse square root, from a hardware estimate and in f32 alone.

// Rounds three times, yet is correct for every float in [1, 4), to which all others scale exactly.
float outlined_rsqrt(float x) { return float(1.0LF / sqrt(double(x))); }

// `estimate`, y below, must be within 2^-21 of the result. It may be infinite for a subnormal x. For any other x
// that is not positive and finite, it must be what IEEE 754 says, or -infinity for a negative subnormal. All of those
// make NaNs here, which take the slow path.
//
// With e = 1 - x y^2, so that |e| <= 2^-20 and a little, the result is y + y e (1/2 + 3/8 e + ...). Let u = 2^-24.
// - The terms after 1/2 come to at most 6.1 u.
// - The computed e is off by at most u (2 |e| + u). If |e| >= u / 4, that makes `step` right within 7.1 u of itself,
//   which is as if 1/2 were off by 3.6 u. So a slack of 10 u on either side of 1/2 brackets the result.
// - If |e| < u / 4, the result and both ends of the bracket round to y.
float sb_rsqrt(float x, float estimate) {
    const float slack = 10.0 / float(1 << 24);
    float root = x * estimate;
    float root_error = fma(x, estimate, -root);
    float e = fma(-root_error, estimate, fma(-root, estimate, 1.0));
    float step = estimate * e;
    float result = fma(step, 0.5 + slack, estimate);
    if (result != fma(step, 0.5 - slack, estimate)) result = outlined_rsqrt(x);
    return result;
}

// Rounds three times, yet is correct for all 65536 inputs.
float16_t sb_rsqrt_f16(float16_t x) { return float16_t(1.0 / sqrt(float(x))); }
