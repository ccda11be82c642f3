// Floating-point numbers with 64-bit significands. Error bounds are relative, and u is 2^-64.
//
// There is no zero and no infinity. 2^-1000 and 2^400 stand in for them: they round to the real thing, and so do their
// roots and their products with any float. That settles most of IEEE 754's special cases without a test.

// The number significand * 2^exponent, where the significand is a fraction in [1/2, 1).
struct Real {
    bool is_negative;
    uint64_t significand;
    int exponent;
};

const int EXPONENT_OF_ZERO = -1000;
const int EXPONENT_OF_INFINITY = 400;
const Real REAL_ONE = Real(false, ONE_HALF, 1);

Real choose(bool condition, Real yes, Real no) {
    return Real(choose(condition, yes.is_negative, no.is_negative), choose(condition, yes.significand, no.significand),
                choose(condition, yes.exponent, no.exponent));
}

Real with_sign(Real x, bool is_negative) { return Real(is_negative, x.significand, x.exponent); }
Real magnitude_of(Real x) { return with_sign(x, false); }
Real negate(Real x) { return with_sign(x, !x.is_negative); }
Real scale(Real x, int exponent) { return Real(x.is_negative, x.significand, x.exponent + exponent); }

// Whether |a| < |b|.
bool is_smaller(Real a, Real b) {
    return choose(a.exponent == b.exponent, a.significand < b.significand, a.exponent < b.exponent);
}

// n, exactly.
Real from_integer(uint n) {
    int width = findMSB(n) + 1;
    return Real(false, join(n << (32 - width), 0u) | ONE_HALF, choose(n == 0u, EXPONENT_OF_ZERO, width));
}

// The fraction, exactly.
Real from_fraction(uint64_t fraction) {
    int zeros = choose(upper(fraction) == 0u, 63 - findMSB(uint(fraction)), 31 - findMSB(upper(fraction)));
    return Real(false, fraction << zeros | ONE_HALF, choose(fraction == 0UL, EXPONENT_OF_ZERO, -zeros));
}

// The same, but cheaper, for a fraction of at least 1/4.
Real from_large_fraction(uint64_t fraction) {
    bool is_normal = upper(fraction) >= upper(ONE_HALF);
    return Real(false, choose(is_normal, fraction, fraction << 1), choose(is_normal, 0, -1));
}

// |x| as a fraction, within 1 unit, for |x| < 1.
uint64_t to_fraction(Real x) { return choose(x.exponent > -64, x.significand >> -x.exponent, 0UL); }

// Within 12 u. If either factor has 32 bits at most, within 4 u; if both do, exact.
Real multiply(Real a, Real b) {
    Real product = scale(from_large_fraction(times(a.significand, b.significand)), a.exponent + b.exponent);
    return with_sign(product, a.is_negative != b.is_negative);
}

// Off by at most 6 u of the larger operand, and exact if both fit in its first 63 bits. A sum of zero is positive.
Real add(Real a, Real b) {
    bool is_b_larger = is_smaller(a, b);
    Real larger = choose(is_b_larger, b, a);
    Real smaller = choose(is_b_larger, a, b);
    int exponent = larger.exponent + 1;
    uint64_t aligned = to_fraction(scale(smaller, -exponent));
    uint64_t sum = (larger.significand >> 1) + choose(a.is_negative == b.is_negative, aligned, -aligned);
    return with_sign(scale(from_fraction(sum), exponent), larger.is_negative && sum != 0UL);
}

Real subtract(Real a, Real b) { return add(a, negate(b)); }

// Within 20 u. With r near 1 / (2 b) and e = 1 - 2 b r, the quotient is 2 a r (1 + e + e^2 + ...).
Real divide(Real a, Real b) {
    uint64_t r = join(half_reciprocal(upper(b.significand)), 0u);
    uint64_t e = ~times(b.significand, r) << 1;
    uint64_t estimate = times(a.significand, r);
    uint64_t quotient = estimate + times(estimate, e + uint64_t(square_of_small(e)));
    Real result = scale(from_large_fraction(max(quotient, ONE_HALF >> 1)), a.exponent - b.exponent + 1);
    return with_sign(result, a.is_negative != b.is_negative);
}

// 1 / sqrt(|x|) within 12 u. With r near 1 / (2 sqrt(m)) and e = 1 - 4 m r^2, it is 2 r (1 + e / 2 + 3 e^2 / 8 + ...).
Real inverse_root(Real x) {
    uint64_t m = choose((x.exponent & 1) == 0, x.significand, x.significand >> 1);
    uint r = half_inverse_root(upper(m));
    uint64_t e = -(times(m, full_product(r, r)) + 3UL) << 2;
    uint64_t result = join(r, 0u) + times(join(r, 0u), (e >> 1) + uint64_t(3u * square_of_small(e) >> 3));
    return scale(from_large_fraction(result), 1 - ((x.exponent + 1) >> 1));
}

// sqrt(|x|) within 24 u.
Real square_root(Real x) { return multiply(magnitude_of(x), inverse_root(x)); }
