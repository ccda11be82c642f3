// asinh, acosh and atanh.
//
// Each estimate is log1p of an expression in which nothing cancels, and so is within 2^-40. The slow paths can afford
// the textbook formulas: no result below 2^-12 is near a tie, so cancellation costs at most 12 bits and leaves 2^-88.

double asinh_estimate(float x) {
    double a = double(abs(x));
    double finite = log1p_estimate(a + a * a / (1.0LF + sqrt(fma(a, a, 1.0LF))));
    return times_sign_of(choose(abs(x) < INFINITY, finite, a), double(x));
}

double acosh_estimate(float x) {
    double a = double(x);
    double finite = log1p_estimate((a - 1.0LF) + sqrt(fma(a, a, -1.0LF)));
    return choose(x >= 1.0, choose(x < INFINITY, finite, a), double(NAN));
}

double atanh_estimate(float x) {
    double a = double(abs(x));
    double finite = 0.5LF * log1p_estimate((a + a) / (1.0LF - a));
    return times_sign_of(choose(a < 1.0LF, finite, double(choose(a == 1.0LF, INFINITY, NAN))), double(x));
}

// log(|x| + sqrt(x^2 + offset)) with the sign of x: asinh for an offset of 1, and acosh for -1.
float outlined_asinh_or_acosh(float x, float offset) {
    double a = double(abs(x));
    Wide magnitude = log_accurate(add(widen(a), square_root(exact_sum(a * a, double(offset)))));
    return narrow(scale(magnitude, times_sign_of(1.0LF, double(x))));
}

float outlined_atanh(float x) {
    return narrow(scale(log_accurate(divide(exact_sum(1.0LF, double(x)), exact_sum(1.0LF, -double(x)))), 0.5LF));
}

float sb_asinh(float x) {
    double estimate = asinh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_asinh_or_acosh(x, 1.0);
    return result;
}

float sb_acosh(float x) {
    double estimate = acosh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_asinh_or_acosh(x, -1.0);
    return result;
}

float sb_atanh(float x) {
    double estimate = atanh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_atanh(x);
    return result;
}

float16_t sb_asinh_f16(float16_t x) { return float16_t(asinh_estimate(float(x))); }
float16_t sb_acosh_f16(float16_t x) { return float16_t(acosh_estimate(float(x))); }
float16_t sb_atanh_f16(float16_t x) { return float16_t(atanh_estimate(float(x))); }
