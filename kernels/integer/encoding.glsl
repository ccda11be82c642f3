// Turns the bits of an f32 or f16 into a Real, and rounds a Real back. Every Encoding is a constant once inlined.

struct Encoding {
    int fraction_bits;
    int bias;
    uint infinity;
    uint sign_bit;
};

const Encoding F32_BITS = Encoding(23, 127, 0x7f800000u, 0x80000000u);
const Encoding F16_BITS = Encoding(10, 15, 0x7c00u, 0x8000u);

uint one_in(Encoding format) { return uint(format.bias) << format.fraction_bits; }
uint magnitude_of(uint x, Encoding format) { return x & (format.sign_bit - 1u); }
uint sign_of(uint x, Encoding format) { return x & format.sign_bit; }
bool is_nan(uint x, Encoding format) { return magnitude_of(x, format) > format.infinity; }
bool is_zero_or_infinite(uint x, Encoding format) { return magnitude_of(x, format) - 1u >= format.infinity - 1u; }

// Whether x is a NaN or less than zero, which -0 is not.
bool is_nan_or_negative(uint x, Encoding format) { return choose(x == format.sign_bit, false, x > format.infinity); }

uint nan_if(bool is_invalid, uint result, Encoding format) {
    return choose(is_invalid, format.infinity | 1u << (format.fraction_bits - 1), result);
}

// A NaN counts as an infinity.
Real decode(uint x, Encoding format) {
    uint magnitude = magnitude_of(x, format);
    int binade = max(int(magnitude >> format.fraction_bits) - 1, 0);
    Real integer = from_integer(magnitude - (uint(binade) << format.fraction_bits));
    int exponent = integer.exponent + binade + 1 - format.bias - format.fraction_bits;
    return Real(sign_of(x, format) != 0u, integer.significand,
                choose(magnitude >= format.infinity, EXPONENT_OF_INFINITY, exponent));
}

// 0 for the smallest normal numbers, and less for the subnormal ones.
int binade_of(Real x, Encoding format) { return x.exponent + format.bias - 2; }

// The place, in the significand's upper word, of the first bit that does not fit. It is 32 or more if x is below half
// the smallest subnormal.
int rounding_place(Real x, Encoding format) { return 30 - format.fraction_bits - min(binade_of(x, format), 0); }

// The nearest float to |x|, with a tie going up.
uint encode_magnitude(Real x, Encoding format) {
    int place = rounding_place(x, format);
    uint halves = choose(place < 32, upper(x.significand) >> place, 0u);
    uint binade = uint(clamp(binade_of(x, format), 0, int(format.infinity >> format.fraction_bits)));
    return min((binade << format.fraction_bits) + ((halves + 1u) >> 1), format.infinity);
}

uint encode(Real x, Encoding format) {
    return encode_magnitude(x, format) | choose(x.is_negative, format.sign_bit, 0u);
}

// f(x) for an odd function f, given |f(x)|.
uint encode_with_sign_of(uint x, Real result, Encoding format) {
    return encode_magnitude(result, format) | sign_of(x, format);
}

// Ziv's test, for the functions of two arguments. A tie is a point halfway between two neighbouring floats.
struct Verdict {
    uint magnitude;  // Right, unless `is_near_tie` and the true value is not above the tie.
    bool is_near_tie;
    uint tie;  // The upper word of its significand.
    int tie_exponent;
};

// Rounds the largest value that is within a relative `error` * 2^-64 of the estimate.
Verdict round_estimate(Real estimate, uint error, Encoding format) {
    uint64_t raised = estimate.significand + uint64_t(error);
    bool has_carried = upper(raised) == 0u;
    Real bound = scale(choose(has_carried, REAL_ONE, Real(false, raised, 0)), estimate.exponent);
    int place = rounding_place(bound, format);
    bool is_in_range = place < 32;
    bool is_finite = bound.exponent <= int(format.infinity >> format.fraction_bits) - format.bias;
    bool starts_with_tie = upper(bound.significand) << (31 - place) == upper(ONE_HALF);
    bool ends_soon = uint(bound.significand) <= 2u * error;
    return Verdict(encode_magnitude(bound, format), is_in_range && is_finite && starts_with_tie && ends_soon,
                   upper(bound.significand), bound.exponent);
}
