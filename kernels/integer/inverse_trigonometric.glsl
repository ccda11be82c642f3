// asin, acos, atan and atan2, each as the angle of a point (x, y): a multiple of pi / 4, plus or minus the arctangent
// of a slope of at most tan(pi / 8).

// atan2(|y|, x) within 80 u. Two stand-ins for infinity point along a diagonal, but so do two for zero.
Real angle_of(Real y, Real x) {
    bool is_steep = is_smaller(x, y);
    Real rise = choose(is_steep, x, y);
    Real run = choose(is_steep, y, x);
    uint64_t across = run.significand >> 1;
    Real scaled_rise = scale(rise, -run.exponent - 1);
    uint64_t up = to_fraction(scaled_rise);

    bool is_diagonal = upper(up) > times(upper(across), upper(TAN_OF_EIGHTH_PI));
    Real slope = divide(choose(is_diagonal, from_fraction(across - up), scaled_rise),
                        from_large_fraction(choose(is_diagonal, across + up, across)));
    uint64_t size = to_fraction(slope);
    Real arc = multiply(slope, Real(false, arctangent_polynomial(times(size, size)), 0));

    // Each reflection turns the arc around.
    uint eighths = choose(is_diagonal, 1u, choose(is_steep, 2u, 0u));
    eighths = choose(x.is_negative, 4u - eighths, eighths);
    bool is_backwards = (is_diagonal != is_steep) != x.is_negative;
    return add(multiply(from_integer(eighths), REAL_QUARTER_PI), with_sign(arc, is_backwards));
}

// sqrt(1 - x^2) within 27 u, the other leg of a right triangle with hypotenuse 1.
Real leg(Real x) { return square_root(subtract(REAL_ONE, multiply(x, x))); }

// Within 110 u.
uint asin_bits(uint x, Encoding format) {
    Real y = decode(x, format);
    uint result = encode_with_sign_of(x, angle_of(y, leg(y)), format);
    return nan_if(magnitude_of(x, format) > one_in(format), result, format);
}

// Within 110 u.
uint acos_bits(uint x, Encoding format) {
    Real real = decode(x, format);
    uint result = encode_magnitude(angle_of(leg(real), real), format);
    return nan_if(magnitude_of(x, format) > one_in(format), result, format);
}

uint atan_bits(uint x, Encoding format) {
    uint result = encode_with_sign_of(x, angle_of(decode(x, format), REAL_ONE), format);
    return nan_if(is_nan(x, format), result, format);
}

// Whether atan2(y, x) > 4 t, for fractions y, |x| and t. That is the sign of y cos(4 t) - x sin(4 t), whose Taylor
// series this sums. The error is as if the angle were off by 2^-112, or by 2^-118 if it is below 2^-20.
bool outlined_is_angle_above(uint64_t y, uint64_t x, bool is_x_negative, uint64_t t) {
    LongFraction sum = LONG_ZERO;
    LongFraction term = from_word(1u << 29);  // (4 t)^n / n!, over 8 to fit.
    for (uint n = 0u; !is_zero(term); ++n) {
        bool is_of_sine = (n & 1u) != 0u;
        bool is_subtracted = ((n & 2u) != 0u) != (is_of_sine && !is_x_negative);
        sum = add(sum, complement_if(is_subtracted, times(term, LongFraction(choose(is_of_sine, x, y), 0UL))));
        term = shift_left(times(over(0u, term, n + 1u), LongFraction(t, 0UL)), 2);
    }
    return is_below_half(sum);
}

uint atan2_bits(uint y, uint x, Encoding format) {
    Real up = decode(y, format);
    Real across = decode(x, format);
    up.exponent += choose(magnitude_of(y, format) == 0u, EXPONENT_OF_ZERO, 0);  // The origin is on the x axis.
    Verdict verdict = round_estimate(angle_of(up, across), 1u << 8, format);
    if (verdict.is_near_tie) {
        // An angle below 2^-27 is a hair less than y / x, and a quotient of floats cannot be this near a tie without
        // being one. So the angle is below the tie.
        bool is_above = false;
        if (verdict.tie_exponent > -27) {
            int exponent = max(up.exponent, across.exponent);
            is_above = outlined_is_angle_above(to_fraction(scale(up, -exponent)), to_fraction(scale(across, -exponent)),
                                               across.is_negative, join(verdict.tie, 0u) >> (2 - verdict.tie_exponent));
        }
        verdict.magnitude -= uint(!is_above);
    }
    bool has_nan = max(magnitude_of(x, format), magnitude_of(y, format)) > format.infinity;
    return nan_if(has_nan, verdict.magnitude | sign_of(y, format), format);
}
