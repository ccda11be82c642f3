// Fractions of 128 bits, for reducing angles and for settling near ties. The loops trade speed for size.

struct LongFraction {
    uint64_t high;
    uint64_t low;
};

const LongFraction LONG_ZERO = LongFraction(0UL, 0UL);

LongFraction from_word(uint word) { return LongFraction(join(word, 0u), 0UL); }
bool is_zero(LongFraction x) { return (x.high | x.low) == 0UL; }
bool is_below_half(LongFraction x) { return upper(x.high) < upper(ONE_HALF); }

LongFraction choose(bool condition, LongFraction yes, LongFraction no) {
    return LongFraction(choose(condition, yes.high, no.high), choose(condition, yes.low, no.low));
}

// 1 - x, less one unit, if `condition` holds.
LongFraction complement_if(bool condition, LongFraction x) {
    return choose(condition, LongFraction(~x.high, ~x.low), x);
}

// The count is in [1, 63].
LongFraction shift_left(LongFraction x, int count) {
    return LongFraction(x.high << count | x.low >> (64 - count), x.low << count);
}

// Modulo 1.
LongFraction add(LongFraction a, LongFraction b) {
    uint64_t low = a.low + b.low;
    return LongFraction(a.high + b.high + uint64_t(low < a.low), low);
}

// Within 1 unit.
LongFraction times(LongFraction a, uint b) {
    uint64_t low = full_product(upper(a.low), b) + uint64_t(times(uint(a.low), b));
    uint64_t middle = full_product(uint(a.high), b) + uint64_t(upper(low));
    return LongFraction(full_product(upper(a.high), b) + uint64_t(upper(middle)), join(uint(middle), uint(low)));
}

// Within 2 units for each word of b.
LongFraction times(LongFraction a, LongFraction b) {
    LongFraction product = LONG_ZERO;
    for (; !is_zero(b); b = shift_left(b, 32)) {
        product = add(product, times(a, upper(b.high)));
        a = LongFraction(a.high >> 32, join(uint(a.high), upper(a.low)));
    }
    return product;
}

// (whole + x) / divisor within 1 unit, for whole < divisor < 2^28: long division, in hexadecimal.
LongFraction over(uint whole, LongFraction x, uint divisor) {
    for (int i = 0; i < 32; ++i) {
        whole = whole << 4 | upper(x.high) >> 28;
        uint digit = whole / divisor;
        whole -= digit * divisor;
        x = shift_left(x, 4);
        x.low |= uint64_t(digit);
    }
    return x;
}
