// sinh, cosh and tanh.
//
// The estimates are arranged so that nothing cancels. The slow paths can afford the textbook formulas: below 2^-12,
// sinh and tanh are too close to x to be near a tie, so cancellation costs at most 12 bits and leaves 2^-89.

// Within 2^-41.
double sinh_estimate(float x) {
    double grown = expm1_estimate(at_most(abs(x), EXPONENT_LIMIT));
    return times_sign_of(0.5LF * (grown + grown / (grown + 1.0LF)), double(x));
}

// Within 2^-39.8.
double cosh_estimate(float x) {
    double power = exp2_of_product(double(at_most(abs(x), EXPONENT_LIMIT)), LOG2_E.high);
    return fma(0.5LF, power, 0.5LF / power);
}

// Within 2^-41.
double tanh_estimate(float x) {
    double grown = expm1_estimate(at_most(2.0 * abs(x), EXPONENT_LIMIT));
    return times_sign_of(grown / (grown + 2.0LF), double(x));
}

// (e^x + weight * e^-x) / 2: cosh for a weight of 1, and sinh for -1.
float outlined_sinh_or_cosh(float x, float weight) {
    Wide power = exp_accurate(x);
    return narrow(scale(add(power, divide(widen(double(weight)), power)), 0.5LF));
}

float outlined_tanh(float x) {
    Wide power = exp_accurate(2.0 * x);
    return narrow(divide(add(power, widen(-1.0LF)), add(power, widen(1.0LF))));
}

float sb_sinh(float x) {
    double estimate = sinh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_sinh_or_cosh(x, -1.0);
    return result;
}

float sb_cosh(float x) {
    double estimate = cosh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_sinh_or_cosh(x, 1.0);
    return result;
}

float sb_tanh(float x) {
    double estimate = tanh_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_tanh(x);
    return result;
}

float16_t sb_sinh_f16(float16_t x) { return float16_t(sinh_estimate(float(x))); }
float16_t sb_cosh_f16(float16_t x) { return float16_t(cosh_estimate(float(x))); }
float16_t sb_tanh_f16(float16_t x) { return float16_t(tanh_estimate(float(x))); }
