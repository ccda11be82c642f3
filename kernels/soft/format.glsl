// Takes floats apart and rounds them together again, with integers alone. The includer says what a Word is.
//
// Each `sb_` function takes the bits of its operands, then the widths of their type and of the result's, and then
// whether f32 subnormals are flushed. Lowering makes a copy for each choice of those three, with them as constants.
// Only conversions work on floats that are narrower than a Word.
//
// glslang turns `?:`, `&&` and `||` into branches unless their operands are trivial; so `choose`, `both` and `either`.

const Word ONE = Word(1);

Word choose(bool condition, Word yes, Word no) { return condition ? yes : no; }
int choose(bool condition, int yes, int no) { return condition ? yes : no; }
bool both(bool a, bool b) { return a && b; }
bool either(bool a, bool b) { return a || b; }

struct Format {
    int fraction_bits;
    int bias;
    Word sign;
    Word infinity;
    bool flush;
};

Format format_of(int width, bool flush) {
    int fraction_bits = choose(width == 16, 10, choose(width == 32, 23, 52));
    Word sign = ONE << (width - 1);
    int bias = (1 << (width - fraction_bits - 2)) - 1;
    return Format(fraction_bits, bias, sign, sign - (ONE << fraction_bits), both(flush, width == 32));
}

Word smallest_normal(Format f) { return ONE << f.fraction_bits; }
Word nan(Format f) { return f.infinity | smallest_normal(f) >> 1; }
bool is_negative(Format f, Word x) { return (x & f.sign) != 0; }
Word with_sign(Format f, bool negative, Word magnitude) { return magnitude | choose(negative, f.sign, Word(0)); }

// The bits of |x|, as an operand. They are in the order of the values, with the NaNs last.
Word magnitude_of(Format f, Word x) {
    Word magnitude = x & (f.sign - ONE);
    return choose(both(f.flush, magnitude < smallest_normal(f)), Word(0), magnitude);
}

// significand * 2^exponent. Where it is inexact, the significand has two bits more than the format at least, and its
// last one is set, so that it rounds as the true value does.
struct Number {
    Word significand;
    int exponent;
};

Number unpack(Format f, Word magnitude) {
    int above_subnormals = max(int(magnitude >> f.fraction_bits) - 1, 0);
    return Number(magnitude - (Word(above_subnormals) << f.fraction_bits),
                  above_subnormals + (1 - f.bias - f.fraction_bits));
}

// The same number with the top bit of its significand set, unless it is zero.
Number normalize_number(Number x) {
    int shift = leading_zeros(x.significand | ONE);
    return Number(x.significand << shift, x.exponent - shift);
}

// x / 2^count, for any count >= 0, with its last bit set if it is inexact.
Word shift_to_odd(Word x, int count) {
    count = min(count, WORD_BITS - 1);
    Word shifted = x >> count;
    return shifted | Word(shifted << count != x);
}

// The magnitude that is nearest to x.
Word round_number(Format f, Number x) {
    x = normalize_number(x);
    int field = x.exponent + (WORD_BITS - 1 + f.bias);
    int lost_to_underflow = choose(f.flush, 0, max(1 - field, 0));
    Word quarters = shift_to_odd(x.significand, WORD_BITS - 3 - f.fraction_bits + lost_to_underflow);
    Word rounded = (quarters + ONE + (quarters >> 2 & ONE)) >> 2;

    // The significand's leading bit adds one to the field, or two if rounding has carried.
    int field_below = min(field + lost_to_underflow - 1, 2 * f.bias);
    Word magnitude = min((Word(field_below) << f.fraction_bits) + rounded, f.infinity);
    bool is_flushed = both(f.flush, field_below + int(rounded >> f.fraction_bits) < 1);
    return choose(either(is_flushed, x.significand == 0), Word(0), magnitude);
}
