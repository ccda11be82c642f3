// exp, exp2 and the hyperbolic functions, all from e^-r = 1 - r decay_polynomial(r) for r in [0, ln 2].

// |x| in fixed point, with `whole_bits` before the point. An x that is too large lands in the top half of the range.
uint64_t to_fixed_point(Real x, int whole_bits) {
    return to_fraction(Real(false, x.significand, min(x.exponent - whole_bits, 0)));
}

// e^x = 2^exponent e^-rest.
struct SplitPower {
    int exponent;
    uint64_t rest;  // In [0, ln 2 + 2^-20], within 4 units.
};

// x counts down to 2^-56, and from 128 in size it only needs to overflow or underflow.
SplitPower split_power(Real x) {
    uint64_t size = to_fixed_point(x, 8);
    // |x| / ln 2 has 23 bits after the point and is short by less than 3 units. Rounding it down for a negative x and
    // up for a positive one keeps the rest from being negative.
    uint n = (times(upper(size), upper(REAL_LOG2_E.significand)) + choose(x.is_negative, 0u, (1u << 23) + 3u)) >> 23;
    uint64_t excess = (size << 8) - uint64_t(n) * REAL_LN_2.significand - uint64_t(n * LN_2_NEXT_16_BITS >> 16);
    return SplitPower(choose(x.is_negative, -int(n), int(n)), choose(x.is_negative, excess, -excess));
}

// Within 30 u. A rest of zero gives a hair less than the power of two.
Real power_of_e(SplitPower x, uint64_t slope) { return scale(from_large_fraction(~times(x.rest, slope)), x.exponent); }
Real power_of_e(SplitPower x) { return power_of_e(x, decay_polynomial(x.rest)); }

uint exp_bits(uint x, Encoding format) {
    return nan_if(is_nan(x, format), encode(power_of_e(split_power(decode(x, format))), format), format);
}

// The only tie is half the smallest subnormal, which the missing hair takes to zero, as it should.
uint exp2_bits(uint x, Encoding format) {
    Real real = decode(x, format);
    uint64_t size = to_fixed_point(real, 9) >> 1;
    uint64_t negated = choose(real.is_negative, size, -size);  // Signed, with 54 bits after the point.
    SplitPower split = SplitPower(-(int(upper(negated)) >> 22), times(negated << 10, REAL_LN_2.significand));
    return nan_if(is_nan(x, format), encode(power_of_e(split), format), format);
}

// e^-|x| and 1 - e^-|x|, each within 34 u.
struct Decay {
    Real left;
    Real lost;
};

Decay decay(Real x) {
    SplitPower split = split_power(with_sign(x, true));
    uint64_t slope = decay_polynomial(split.rest);
    Real left = power_of_e(split, slope);
    Real small_loss = multiply(magnitude_of(x), Real(false, slope, 0));
    return Decay(left, choose(split.exponent == 0, small_loss, from_large_fraction(~to_fraction(left))));
}

// 1 + x within 2 u, for x in [0, 1).
Real one_plus(Real x) { return Real(false, ONE_HALF | to_fraction(x) >> 1, 1); }

// (1 - w) (1 + w) / (2 w) with w = e^-|x|, within 115 u.
uint sinh_bits(uint x, Encoding format) {
    Decay w = decay(decode(x, format));
    Real result = divide(multiply(w.lost, one_plus(w.left)), scale(w.left, 1));
    return nan_if(is_nan(x, format), encode_with_sign_of(x, result, format), format);
}

// (1 + w^2) / (2 w), within 90 u.
uint cosh_bits(uint x, Encoding format) {
    Real w = decay(decode(x, format)).left;
    return nan_if(is_nan(x, format), encode(divide(one_plus(multiply(w, w)), scale(w, 1)), format), format);
}

// (1 - w) / (1 + w) with w = e^(-2 |x|), within 75 u.
uint tanh_bits(uint x, Encoding format) {
    Decay w = decay(scale(decode(x, format), 1));
    Real result = divide(w.lost, one_plus(w.left));
    return nan_if(is_nan(x, format), encode_with_sign_of(x, result, format), format);
}
