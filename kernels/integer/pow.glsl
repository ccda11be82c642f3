// pow, as a sign times e^(y ln |x|), and the inverse square root.

uint rsqrt_bits(uint x, Encoding format) {
    uint result = encode_with_sign_of(x, inverse_root(decode(x, format)), format);
    return nan_if(is_nan_or_negative(x, format), result, format);
}

// The sign of x^y - tie. Each of the three is a fraction of 32 bits in [1/2, 1) times 2^exponent.
//
// It raises x^|y| / tie, or x^|y| tie for a negative y, to the power of two that clears y of its fraction, so that
// squaring and multiplying by the bits of y is enough. The error is as if x^y were off by 2^-119 max(1, |y|).
// A result that is exactly a tie needs no code of its own. Its y has at most 16 places, which keeps the ratio within
// 2^-104 of 1, and whatever is within 2^-96 counts as equal.
int outlined_compare_power(uint x, int x_exponent, uint y, int y_exponent, bool is_y_negative, uint tie,
                           int tie_exponent) {
    const LongFraction nearly_one = LongFraction(~0UL, ~0UL);
    LongFraction tie_factor = choose(is_y_negative, from_word(tie), over((1u << 24) - 1u, nearly_one, tie >> 7));
    int tie_factor_exponent = choose(is_y_negative, tie_exponent, 1 - tie_exponent);

    LongFraction ratio = LongFraction(ONE_HALF, 0UL);
    int exponent = 1;
    int last_place = min(y_exponent - 32 + findLSB(y), 0);
    for (int place = max(y_exponent - 1, 0); place >= last_place; --place) {
        bool has_bit = choose(place < y_exponent, y >= upper(ONE_HALF), false);
        y = choose(place < y_exponent, y << 1, y);
        // The factors that are due, a bit each: the ratio itself, x and the tie. One product serves all three.
        for (uint due = 1u | uint(has_bit) << 1 | uint(place == 0) << 2; due != 0u; due &= due - 1u) {
            int next = findLSB(due);
            ratio = times(ratio, choose(next == 0, ratio, choose(next == 1, from_word(x), tie_factor)));
            exponent += choose(next == 0, exponent, choose(next == 1, x_exponent, tie_factor_exponent));
            exponent -= int(is_below_half(ratio));
            ratio = choose(is_below_half(ratio), shift_left(ratio, 1), ratio);
        }
    }
    bool is_above_one = exponent > 0;
    LongFraction distance = choose(is_above_one, shift_left(ratio, 1), complement_if(true, ratio));
    bool is_near_one = uint(exponent) <= 1u;
    bool is_equal = (distance.high | distance.low >> 32) == 0UL;
    return choose(is_near_one && is_equal, 0, choose(is_above_one != is_y_negative, 1, -1));
}

// |x|^y. While it is in range, |y ln x| < 104, so the 68 u of the exponent grow to less than 2^13 u in the estimate.
uint power_magnitude(Real x, Real y, Encoding format) {
    Verdict verdict = round_estimate(power_of_e(split_power(multiply(y, logarithm(x)))), 1u << 14, format);
    if (verdict.is_near_tie) {
        int side = outlined_compare_power(upper(x.significand), x.exponent, upper(y.significand), y.exponent,
                                          y.is_negative, verdict.tie, verdict.tie_exponent);
        verdict.magnitude -= choose(side == 0, verdict.magnitude & 1u, uint(side < 0));
    }
    return verdict.magnitude;
}

// With `flush`, whatever is below the smallest normal number once rounded to full precision becomes zero. To tell, it
// rounds to a format that has one more binade at the bottom.
uint flushed_power_magnitude(Real x, Real y, Encoding format, bool flush) {
    uint extra = choose(flush, 1u << format.fraction_bits, 0u);
    Encoding extended = Encoding(format.fraction_bits, format.bias + int(flush), format.infinity + extra, 0u);
    uint magnitude = power_magnitude(x, y, extended);
    return choose(magnitude < 2u * extra, 0u, magnitude - extra);
}

uint pow_bits(uint x, uint y, Encoding format, bool flush) {
    Real base = decode(x, format);
    Real power = decode(y, format);
    bool is_base_extreme = is_zero_or_infinite(x, format);
    bool grows = (base.exponent > 0) != power.is_negative;
    uint limit = choose(grows, format.infinity, 0u);
    uint magnitude = choose(is_base_extreme, limit, flushed_power_magnitude(base, power, format, flush));

    int last_place = power.exponent - 32 + findLSB(upper(power.significand));
    bool is_odd = last_place == 0;
    bool has_no_root = choose(is_base_extreme, false, base.is_negative && last_place < 0);
    bool has_nan = max(magnitude_of(x, format), magnitude_of(y, format)) > format.infinity;
    uint result = nan_if(has_nan || has_no_root, magnitude | choose(is_odd, sign_of(x, format), 0u), format);

    bool is_base_one = x == one_in(format);
    bool is_power_zero = magnitude_of(y, format) == 0u;
    return choose(is_base_one || is_power_zero, one_in(format), result);
}
