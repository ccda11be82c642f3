// Quotients and square roots, by Newton's method in fixed point.
//
// A unit is 2^(2 - WORD_BITS), and each estimate is within 8 units of the true value. Less 8 units, and cut to a
// multiple of 16, it is the true value cut likewise, or one step below; the remainder tells which. That leaves a
// result of fraction_bits + 3 bits at least, as rounding needs.

Word fixed_point(uint sixteen_bits_after_the_point) { return Word(sixteen_bits_after_the_point) << (WORD_BITS - 18); }

Word cut_from_below(Format f, Word estimate) { return (estimate - Word(8)) >> (WORD_BITS - 5 - f.fraction_bits); }

// y (2 - x y), for x in [1/2, 1) as a fraction of 2^WORD_BITS. Truncation costs at most 2 units.
Word improve_reciprocal(Word x, Word y) { return high_product(y, -(high_product(x, y) << 1)) << 1; }

Word reciprocal(Word x) {
    Word y = fixed_point(185043u) - high_product(x, fixed_point(123362u));  // 48/17 - 32/17 x, within 1/17.
    y = improve_reciprocal(x, improve_reciprocal(x, improve_reciprocal(x, y)));
#if WORD_BITS == 64
    y = improve_reciprocal(x, y);
#endif
    return y;
}

Word sb_fdiv(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    Word of_a = magnitude_of(f, a), of_b = magnitude_of(f, b);
    Word sign = (a ^ b) & f.sign;
    if (max(of_a - ONE, of_b - ONE) >= f.infinity - ONE) {  // A zero, an infinity or a NaN.
        Word extreme = choose(of_a < of_b, Word(0), f.infinity);
        return choose(either(of_a == of_b, max(of_a, of_b) > f.infinity), nan(f), extreme | sign);
    }
    Number x = normalize_number(unpack(f, of_a)), y = normalize_number(unpack(f, of_b));
    int places = f.fraction_bits + 3, padding = WORD_BITS - 1 - f.fraction_bits;
    Word quotient = cut_from_below(f, high_product(x.significand, reciprocal(y.significand)));
    Word divisor = y.significand >> padding;
    Word remainder = (x.significand >> padding << places) - quotient * divisor;
    quotient = (quotient + Word(remainder >= divisor)) | Word(both(remainder != 0, remainder != divisor));
    return round_number(f, Number(quotient, x.exponent - y.exponent - places)) | sign;
}

// y (3 - x y^2) / 2, for x in [1/4, 1) as a fraction of 2^WORD_BITS. Truncation costs at most 4 units.
Word improve_inverse_root(Word x, Word y) {
    Word square = high_product(high_product(x, y) << 1, y) << 1;
    return high_product(y, fixed_point(3u << 16) - square) << 1;
}

Word inverse_root(Word x) {
    Word y = fixed_point(139750u) - high_product(x, fixed_point(79857u));  // Within 9%.
    y = improve_inverse_root(x, improve_inverse_root(x, y));
    y = improve_inverse_root(x, improve_inverse_root(x, y));
#if WORD_BITS == 64
    y = improve_inverse_root(x, y);
#endif
    return y;
}

Word sb_sqrt(Word a, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    Word magnitude = magnitude_of(f, a);
    if (either(magnitude == 0, a >= f.infinity))  // Or negative.
        return choose(magnitude == 0, a & f.sign, choose(a == f.infinity, a, nan(f)));
    Number x = normalize_number(unpack(f, magnitude));
    Word radicand = x.significand >> (x.exponent & 1);
    int places = f.fraction_bits + 3;
    Word root = cut_from_below(f, high_product(radicand, inverse_root(radicand)));
    Word remainder = (radicand << (2 * places - WORD_BITS)) - root * root;
    Word step = 2 * root + ONE;
    root = (root + Word(remainder >= step)) | Word(both(remainder != 0, remainder != step));
    return round_number(f, Number(root, ((x.exponent + 1 + WORD_BITS) >> 1) - places));
}
