// log, log2 and the inverse hyperbolic functions, all from ln(2^k m) = k ln 2 + 2 atanh((m - 1) / (m + 1)).

// x = 2^k m, with m in [sqrt(1/2), sqrt(2)].
struct SplitLogarithm {
    int k;
    Real m_minus_one;
    Real m_plus_one;
};

// Exact if x has at most 62 bits.
SplitLogarithm split_logarithm(Real x) {
    const uint64_t one = 1UL << 62;
    bool is_below_one = upper(x.significand) >= upper(ROOT_OF_HALF);
    uint64_t m = choose(is_below_one, x.significand >> 2, x.significand >> 1);
    Real difference = scale(from_fraction(choose(is_below_one, one - m, m - one)), 2);
    return SplitLogarithm(choose(is_below_one, x.exponent, x.exponent - 1), with_sign(difference, is_below_one),
                          scale(from_large_fraction(m + one), 2));
}

// Within 64 u: 40 u for the series, and the rest for a sum that may cancel to half its first term.
Real logarithm(SplitLogarithm x) {
    Real s = divide(x.m_minus_one, x.m_plus_one);
    uint64_t size = to_fraction(s);
    Real series = multiply(s, Real(false, atanh_polynomial(times(size, size)), 2));
    Real octaves = multiply(with_sign(from_integer(uint(abs(x.k))), x.k < 0), REAL_LN_2);
    return add(octaves, series);
}

// ln |x|.
Real logarithm(Real x) { return logarithm(split_logarithm(x)); }

// ln(1 + x) within 100 u, for x >= 0. It takes m - 1 from x itself where the sum would drop its low bits.
Real logarithm_of_one_plus(Real x) {
    SplitLogarithm split = split_logarithm(add(REAL_ONE, x));
    split.m_minus_one = choose(split.k == 0, x, split.m_minus_one);
    return logarithm(split);
}

// The stand-ins for zero and infinity have modest logarithms, so those take a test.
uint encode_logarithm(Real result, bool is_infinite, Encoding format) {
    return encode(scale(result, choose(is_infinite, EXPONENT_OF_INFINITY, 0)), format);
}

uint log_bits(uint x, Encoding format) {
    uint result = encode_logarithm(logarithm(decode(x, format)), is_zero_or_infinite(x, format), format);
    return nan_if(is_nan_or_negative(x, format), result, format);
}

// Within 78 u.
uint log2_bits(uint x, Encoding format) {
    Real octaves = multiply(logarithm(decode(x, format)), REAL_LOG2_E);
    uint result = encode_logarithm(octaves, is_zero_or_infinite(x, format), format);
    return nan_if(is_nan_or_negative(x, format), result, format);
}

// ln(1 + |x| + x^2 / (1 + sqrt(1 + x^2))), within 160 u.
uint asinh_bits(uint x, Encoding format) {
    Real size = magnitude_of(decode(x, format));
    Real square = multiply(size, size);
    Real excess = add(size, divide(square, add(REAL_ONE, square_root(add(REAL_ONE, square)))));
    uint result = encode_logarithm(logarithm_of_one_plus(excess), magnitude_of(x, format) == format.infinity, format);
    return nan_if(is_nan(x, format), result | sign_of(x, format), format);
}

// ln(1 + t + sqrt(t (t + 2))) with t = x - 1, within 150 u.
uint acosh_bits(uint x, Encoding format) {
    Real t = subtract(decode(x, format), REAL_ONE);
    Real excess = add(t, square_root(multiply(t, add(t, scale(REAL_ONE, 1)))));
    uint result = encode_logarithm(logarithm_of_one_plus(excess), x == format.infinity, format);
    return nan_if(x - one_in(format) > format.infinity - one_in(format), result, format);
}

// ln(1 + 2 |x| / (1 - |x|)) / 2, within 130 u.
uint atanh_bits(uint x, Encoding format) {
    Real size = magnitude_of(decode(x, format));
    Real result = scale(logarithm_of_one_plus(divide(scale(size, 1), subtract(REAL_ONE, size))), -1);
    uint magnitude = encode_logarithm(result, magnitude_of(x, format) == one_in(format), format);
    return nan_if(magnitude_of(x, format) > one_in(format), magnitude | sign_of(x, format), format);
}
