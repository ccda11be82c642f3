// sin, cos and tan. Every argument, however large, takes the same reduction: a product with 128 bits of 1 / (2 pi).

// Below 2^-20, sin and tan round to their argument and cos to 1.
const int SMALLEST_ANGLE_EXPONENT = -19;

// An angle modulo a full turn, as a fraction of 96 bits.
struct Turn {
    uint high;
    uint64_t low;
};

// The 32 bits that start `count` bits into a pair of words.
uint bits_from(uint first, uint second, int count) { return first << count | second >> 1 >> (31 - count); }

// TURNS_PER_RADIAN[i + offset], for i in [0, 5] and a constant offset. Drivers compile selections far faster than a
// table that each lane indexes differently.
uint turn_word(int i, int offset) {
    uint early = choose(i == 0, TURNS_PER_RADIAN[offset], TURNS_PER_RADIAN[offset + 1]);
    uint middle = choose(i == 2, TURNS_PER_RADIAN[offset + 2], TURNS_PER_RADIAN[offset + 3]);
    uint late = choose(i == 4, TURNS_PER_RADIAN[offset + 4], TURNS_PER_RADIAN[offset + 5]);
    return choose(i < 2, early, choose(i < 4, middle, late));
}

// |x| / (2 pi) within 2 units. Earlier bits of the constant than those it takes only add whole turns.
Turn to_turn(Real x) {
    int start = clamp(x.exponent, SMALLEST_ANGLE_EXPONENT, 128) + 32;
    int i = start >> 5;
    int count = start & 31;
    uint a = turn_word(i, 0), b = turn_word(i, 1), c = turn_word(i, 2), d = turn_word(i, 3), e = turn_word(i, 4);
    LongFraction window = LongFraction(join(bits_from(a, b, count), bits_from(b, c, count)),
                                       join(bits_from(c, d, count), bits_from(d, e, count)));
    LongFraction product = times(window, upper(x.significand));
    return Turn(uint(product.high), product.low);
}

const uint QUARTER_TURN = 1u << 30;

// Within 52 u. No float is nearer to a multiple of pi / 2 than 2^-29.9 quarter turns, so `high` is never zero.
Real sine(Turn angle) {
    bool is_mirrored = (angle.high & QUARTER_TURN) != 0u;
    uint high = choose(is_mirrored, ~angle.high, angle.high) & (QUARTER_TURN - 1u);
    uint64_t low = choose(is_mirrored, ~angle.low, angle.low);
    int zeros = 31 - findMSB(high);
    uint64_t significand = join(bits_from(high, upper(low), zeros), bits_from(upper(low), uint(low), zeros));
    Real quarters = Real(angle.high >= 2u * QUARTER_TURN, significand, 2 - zeros);
    uint64_t size = join(high << 2, 0u) | low >> 30;
    return multiply(quarters, Real(false, sine_polynomial(times(size, size)), 1));
}

Real cosine(Turn angle) { return sine(Turn(angle.high + QUARTER_TURN, angle.low)); }

// `result` is that for |x|.
uint encode_sin_or_tan(Real result, uint x, Encoding format) {
    bool is_tiny = decode(x, format).exponent < SMALLEST_ANGLE_EXPONENT;
    uint bits = choose(is_tiny, x, encode(result, format) ^ sign_of(x, format));
    return nan_if(magnitude_of(x, format) >= format.infinity, bits, format);
}

uint sin_bits(uint x, Encoding format) { return encode_sin_or_tan(sine(to_turn(decode(x, format))), x, format); }

uint cos_bits(uint x, Encoding format) {
    uint result = encode(cosine(to_turn(decode(x, format))), format);
    return nan_if(magnitude_of(x, format) >= format.infinity, result, format);
}

// Within 124 u.
uint tan_bits(uint x, Encoding format) {
    Turn angle = to_turn(decode(x, format));
    return encode_sin_or_tan(divide(sine(angle), cosine(angle)), x, format);
}
