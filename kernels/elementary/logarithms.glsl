// log and log2, and the logarithms on which pow and the inverse hyperbolic functions rest.
//
// All write x as 2^exponent * (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)). Then log2(1 + fraction) is at
// most 1/2 in size, so adding the exponent never magnifies its relative error.

struct SplitArgument {
    double exponent;
    double fraction;
};

// Splits any float exactly. Where the logarithm is infinite or NaN, so is the exponent, which then swamps the rest.
SplitArgument split_argument(float x) {
    const int sqrt_half_bits = 0x3f3504f3;
    bool is_subnormal = floatBitsToInt(x) < (1 << 23);
    float normal = choose(is_subnormal, x * float(1 << 24), x);
    int offset = floatBitsToInt(normal) - choose(is_subnormal, sqrt_half_bits + (24 << 23), sqrt_half_bits);
    float significand = intBitsToFloat((offset & 0x7fffff) + sqrt_half_bits);

    float exponent = choose(x < INFINITY, float(offset >> 23), INFINITY);
    exponent = choose(x > 0.0, exponent, choose(x == 0.0, -INFINITY, NAN));
    return SplitArgument(double(exponent), double(significand - 1.0));
}

// The exponent of the same split, for a positive normal double.
int nearest_exponent(double x) {
    const int sqrt_half_high_bits = 0x3fe6a09e;
    return (int(doubleBitsToUint64(x) >> 32) - sqrt_half_high_bits) >> 20;
}

double log_of_split(SplitArgument x) { return fma(x.fraction, log_polynomial(x.fraction), x.exponent * LN_2.high); }

// Within 2^-40.
double log_estimate(float x) { return log_of_split(split_argument(x)); }

// Within 2^-48, which pow needs.
double log2_estimate(float x) {
    SplitArgument split = split_argument(x);
    return fma(split.fraction, log2_polynomial(split.fraction), split.exponent);
}

// log(1 + x) within 2^-40, for finite x >= 0. The fraction comes from x itself, since 1 + x has lost bits.
double log1p_estimate(double x) {
    int exponent = nearest_exponent(1.0LF + x);
    double factor = power_of_two(-exponent);
    return log_of_split(SplitArgument(double(exponent), fma(x, factor, factor - 1.0LF)));
}

// log2(x) within 2^-100, for finite x > 0, and exactly if x is a power of two.
// log(m) = 2 atanh(s) for s = (m - 1) / (m + 1). Here s^2 < 2^-5, so the series leaves out less than 2^-107.
Wide log2_accurate(Wide x) {
    int exponent = nearest_exponent(x.high);
    Wide m = scale(x, power_of_two(-exponent));
    Wide s = divide(exact_sum(m.high - 1.0LF, m.low), add(m, widen(1.0LF)));
    Wide half_log = multiply(s, odd_reciprocal_series(multiply(s, s), 20));
    return add(widen(double(exponent)), multiply(half_log, scale(LOG2_E, 2.0LF)));
}

Wide log_accurate(Wide x) { return multiply(log2_accurate(x), LN_2); }

float outlined_log(float x) { return narrow(log_accurate(widen(double(x)))); }
float outlined_log2(float x) { return narrow(log2_accurate(widen(double(x)))); }

float sb_log(float x) {
    double estimate = log_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_log(x);
    return result;
}

float sb_log2(float x) {
    double estimate = log2_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_log2(x);
    return result;
}

float16_t sb_log_f16(float16_t x) { return float16_t(log_estimate(float(x))); }
float16_t sb_log2_f16(float16_t x) { return float16_t(log2_estimate(float(x))); }
