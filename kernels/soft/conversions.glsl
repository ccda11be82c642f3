// Conversions, and roundings to an integer. An integer operand fills the Word, and an integer result its low bits.

Word sb_fconvert(Word x, int from, int to, bool flush) {
    Format source = format_of(from, flush), target = format_of(to, flush);
    Word magnitude = magnitude_of(source, x);
    Word converted = round_number(target, unpack(source, magnitude));
    converted = choose(magnitude == source.infinity, target.infinity, converted);
    return choose(magnitude > source.infinity, nan(target), with_sign(target, is_negative(source, x), converted));
}

Word sb_utof(Word x, int from, int to, bool flush) { return round_number(format_of(to, false), Number(x, 0)); }

Word sb_stof(Word x, int from, int to, bool flush) {
    bool negative = SignedWord(x) < 0;
    return with_sign(format_of(to, false), negative, sb_utof(choose(negative, -x, x), from, to, flush));
}

// |x| towards zero, but no more than `limit`; zero for a NaN.
Word whole_part(Format f, Word x, Word limit) {
    Word magnitude = magnitude_of(f, x);
    Number n = unpack(f, magnitude);
    Word whole = choose(n.exponent < 0, n.significand >> min(-n.exponent, WORD_BITS - 1), n.significand << n.exponent);
    bool overflows = either(n.exponent >= WORD_BITS - f.fraction_bits, magnitude == f.infinity);
    return choose(magnitude > f.infinity, Word(0), choose(overflows, limit, min(whole, limit)));
}

Word sb_ftou(Word x, int from, int to, bool flush) {
    Format f = format_of(from, false);
    return whole_part(f, x, choose(is_negative(f, x), Word(0), ~Word(0) >> (WORD_BITS - to)));
}

Word sb_ftos(Word x, int from, int to, bool flush) {
    Format f = format_of(from, false);
    bool negative = is_negative(f, x);
    Word whole = whole_part(f, x, (ONE << (to - 1)) - Word(!negative));
    return choose(negative, -whole, whole);
}

// x rounded to an integer: to the nearest, or else away from zero or towards it.
Word round_to_integer(Format f, Word x, bool to_nearest, bool outwards) {
    Word magnitude = magnitude_of(f, x);
    Word one = Word(f.bias) << f.fraction_bits;
    Word most_for_zero = choose(to_nearest, one - smallest_normal(f), choose(outwards, Word(0), one));
    Word if_small = choose(magnitude > most_for_zero, one, Word(0));

    Word unit = ONE << clamp(f.bias + f.fraction_bits - int(magnitude >> f.fraction_bits), 0, f.fraction_bits);
    Word fraction = unit - ONE;
    Word to_even = (fraction + Word((magnitude & unit) != 0)) >> 1 & fraction;
    Word if_large = (magnitude + choose(to_nearest, to_even, choose(outwards, fraction, Word(0)))) & ~fraction;
    return choose(magnitude < one, if_small, if_large) | (x & f.sign);
}

Word sb_round(Word x, int from, int to, bool flush) {
    return round_to_integer(format_of(from, false), x, true, false);
}

Word sb_trunc(Word x, int from, int to, bool flush) {
    return round_to_integer(format_of(from, false), x, false, false);
}

Word sb_floor(Word x, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    return round_to_integer(f, x, false, is_negative(f, x));
}

Word sb_ceil(Word x, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    return round_to_integer(f, x, false, !is_negative(f, x));
}
