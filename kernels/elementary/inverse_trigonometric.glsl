// asin, acos, atan and atan2, each as the angle of a point (x, y).
//
// Reflections bring the point into the first octant, as (run, rise). If it is above pi / 8, a rotation by -pi / 4
// follows. That leaves the arctangent of a slope of at most tan(pi / 8) in size.

const double TAN_EIGHTH_PI = 0.41421356LF;

// atan2(y, x) within 2^-42, unless both are infinite.
double angle_estimate(double y, double x) {
    bool is_steep = abs(y) > abs(x);
    double rise = choose(is_steep, abs(x), abs(y));
    double run = choose(is_steep, abs(y), abs(x));
    run = choose(run == 0.0LF, 1.0LF, run);

    bool rotate = rise > TAN_EIGHTH_PI * run;
    double slope = choose(rotate, rise - run, rise) / choose(rotate, rise + run, run);
    double angle = fma(slope, atan_polynomial(slope * slope), choose(rotate, 0.25LF * PI.high, 0.0LF));
    angle = choose(is_steep, 0.5LF * PI.high - angle, angle);
    angle = choose(has_sign_bit(x), PI.high - angle, angle);
    return times_sign_of(angle, y);
}

// atan2(y, x) within 2^-100, for a finite point other than the origin. The series leaves out less than 2^-107.
// A tiny y / x can be exactly a tie between subnormals. The low part then holds -slope^3 / 3, which breaks the tie.
Wide angle_accurate(Wide y, Wide x) {
    Wide rise = scale(y, times_sign_of(1.0LF, y.high));
    Wide run = scale(x, times_sign_of(1.0LF, x.high));
    bool is_steep = rise.high > run.high;
    if (is_steep) {
        Wide larger = rise;
        rise = run;
        run = larger;
    }
    bool rotate = rise.high > TAN_EIGHTH_PI * run.high;
    if (rotate) {
        Wide difference = subtract(rise, run);
        run = add(rise, run);
        rise = difference;
    }
    Wide slope = divide(rise, run);
    Wide angle = multiply(slope, odd_reciprocal_series(negate(multiply(slope, slope)), 40));
    if (rotate) angle = add(scale(PI, 0.25LF), angle);
    if (is_steep) angle = subtract(scale(PI, 0.5LF), angle);
    if (x.high < 0.0LF) angle = subtract(PI, angle);
    return scale(angle, times_sign_of(1.0LF, y.high));
}

// sqrt(1 - x^2), the other leg of a right triangle with hypotenuse 1.
double leg_estimate(float x) { return sqrt(fma(-double(x), double(x), 1.0LF)); }
Wide leg_accurate(float x) { return square_root(exact_sum(1.0LF, -double(x) * double(x))); }

double asin_estimate(float x) { return angle_estimate(double(x), leg_estimate(x)); }
double acos_estimate(float x) { return angle_estimate(leg_estimate(x), double(x)); }
double atan_estimate(float x) { return angle_estimate(double(x), 1.0LF); }

// Two infinities point along a diagonal.
double atan2_estimate(float y, float x) {
    bool y_is_infinite = abs(y) == INFINITY;
    bool x_is_infinite = abs(x) == INFINITY;
    float limit = choose(y_is_infinite && x_is_infinite, 1.0, INFINITY);
    return angle_estimate(double(at_least(at_most(y, limit), -limit)), double(at_least(at_most(x, limit), -limit)));
}

float outlined_asin(float x) { return narrow(angle_accurate(widen(double(x)), leg_accurate(x))); }
float outlined_acos(float x) { return narrow(angle_accurate(leg_accurate(x), widen(double(x)))); }
double outlined_atan2(float y, float x) { return round_to_odd(angle_accurate(widen(double(y)), widen(double(x)))); }

float sb_asin(float x) {
    double estimate = asin_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_asin(x);
    return result;
}

float sb_acos(float x) {
    double estimate = acos_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = outlined_acos(x);
    return result;
}

float sb_atan(float x) {
    double estimate = atan_estimate(x);
    float result = float(estimate);
    if (is_near_tie(estimate)) result = float(outlined_atan2(x, 1.0));
    return result;
}

// `flush` changes nothing. A quotient of floats that is below 2^-126 is at most (1 - 2^-24) 2^-126, and its arctangent
// is smaller still, so the result never rounds up to 2^-126 where 24 bits would stay below.
float sb_atan2(float y, float x, bool flush) {
    double estimate = atan2_estimate(y, x);
    float result = float(inner_bound(estimate));
    if (abs(result) < abs(float(outer_bound(estimate)))) result = float(outlined_atan2(y, x));
    return result;
}

float16_t sb_asin_f16(float16_t x) { return float16_t(asin_estimate(float(x))); }
float16_t sb_acos_f16(float16_t x) { return float16_t(acos_estimate(float(x))); }
float16_t sb_atan_f16(float16_t x) { return float16_t(atan_estimate(float(x))); }

float16_t sb_atan2_f16(float16_t y, float16_t x) {
    double estimate = atan2_estimate(float(y), float(x));
    float16_t result = float16_t(inner_bound(estimate));
    if (abs(result) < abs(float16_t(outer_bound(estimate)))) result = float16_t(outlined_atan2(float(y), float(x)));
    return result;
}
