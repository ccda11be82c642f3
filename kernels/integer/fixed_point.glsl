// Unsigned fixed-point arithmetic. Unless a comment says otherwise, a word stands for a fraction in [0, 1), and a unit
// is the weight of its last bit. Everything here truncates, so no result is too large.

const uint64_t ONE_HALF = 1UL << 63;

uint upper(uint64_t x) { return uint(x >> 32); }
uint64_t join(uint high, uint low) { return uint64_t(high) << 32 | uint64_t(low); }

uint64_t full_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return join(high, low);
}

// Within 1 unit.
uint times(uint a, uint b) { return upper(full_product(a, b)); }

// Within 3 units, from three of the four partial products; or within 1 if the low half of either factor is zero.
uint64_t times(uint64_t a, uint64_t b) {
    return full_product(upper(a), upper(b)) + uint64_t(times(upper(a), uint(b))) + uint64_t(times(uint(a), upper(b)));
}

// The low word of the square, within 2 units, for x below 2^-20.
uint square_of_small(uint64_t x) { return times(uint(x >> 16), uint(x >> 16)); }

// 1 / (2 x) within 2^-28, for x in [1/2, 1): a quotient of 15 bits and one Newton step.
uint half_reciprocal(uint x) {
    uint guess = (0xffffffffu / ((x >> 16) + 1u)) << 15;
    uint shortfall = (0x7fffffffu - times(x, guess)) << 1;
    return guess + times(guess, shortfall) - 2u;  // Less what the bits below x would take away.
}

// 1 / (2 sqrt(x)) within 2^-24, for x in [1/4, 1): a line that is right within 9%, and three Newton steps.
uint half_inverse_root(uint x) {
    uint guess = 0x75000000u + times(~x, 0x9c000000u);  // 0.457 + 0.609 (1 - x)
    const uint three_quarters = 0xc0000000u - 4u;  // Less what truncation may add.
    for (int i = 0; i < 3; ++i) guess = times(guess, three_quarters - times(x, times(guess, guess))) << 1;
    return guess;
}
