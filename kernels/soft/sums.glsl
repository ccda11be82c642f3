// Sums and products.
//
// A term is shifted to odd only if it is much the smaller. At most one leading bit of the sum then cancels, and the
// bits below the format's are enough to round it.

Word sb_fadd(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    Word of_a = magnitude_of(f, a), of_b = magnitude_of(f, b);
    Word larger = max(of_a, of_b), smaller = min(of_a, of_b);
    bool subtracts = is_negative(f, a ^ b);
    bool cancels = both(subtracts, of_a == of_b);

    Number x = unpack(f, larger), y = unpack(f, smaller);
    int room = WORD_BITS - 2 - f.fraction_bits;
    Word term = shift_to_odd(y.significand << room, x.exponent - y.exponent);
    Word sum = round_number(f, Number((x.significand << room) + choose(subtracts, -term, term), x.exponent - room));

    sum = choose(larger < f.infinity, sum, choose(cancels, nan(f), larger));
    return sum | (choose(cancels, Word(0), choose(of_a < of_b, b, a)) & f.sign);
}

Word sb_fsub(Word a, Word b, int from, int to, bool flush) {
    return sb_fadd(a, b ^ format_of(from, flush).sign, from, to, flush);
}

// The product of two magnitudes, where one is infinite or a NaN.
Word unbounded_product(Format f, Word a, Word b) { return choose(min(a, b) == 0, nan(f), max(a, b)); }

Word sb_fmul(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    Word of_a = magnitude_of(f, a), of_b = magnitude_of(f, b);
    Number x = normalize_number(unpack(f, of_a)), y = normalize_number(unpack(f, of_b));
    Word high = high_product(x.significand, y.significand) | Word(x.significand * y.significand != 0);
    Word product = round_number(f, Number(high, x.exponent + y.exponent + WORD_BITS));
    return choose(max(of_a, of_b) < f.infinity, product, unbounded_product(f, of_a, of_b)) | ((a ^ b) & f.sign);
}

// An integer of two words.
struct Pair {
    Word high;
    Word low;
};

Pair choose(bool condition, Pair yes, Pair no) {
    return Pair(choose(condition, yes.high, no.high), choose(condition, yes.low, no.low));
}

Pair negate_if(bool condition, Pair x) { return choose(condition, Pair(-x.high - Word(x.low != 0), -x.low), x); }

Pair add(Pair a, Pair b) {
    Word low = a.low + b.low;
    return Pair(a.high + b.high + Word(low < a.low), low);
}

Pair shift_to_odd(Pair x, int count) {
    bool is_far = count >= WORD_BITS;
    x = choose(is_far, Pair(Word(0), x.high | Word(x.low != 0)), x);
    count = min(choose(is_far, count - WORD_BITS, count), WORD_BITS - 1);
    return Pair(x.high >> count, x.high << 1 << (WORD_BITS - 1 - count) | shift_to_odd(x.low, count));
}

Word sb_fma(Word a, Word b, Word c, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    Word of_a = magnitude_of(f, a), of_b = magnitude_of(f, b), of_c = magnitude_of(f, c);
    bool subtracts = is_negative(f, a ^ b ^ c);

    // Both terms stand two bits from the top of a pair. A zero gets an exponent below all others.
    Number x = normalize_number(unpack(f, of_a)), y = normalize_number(unpack(f, of_b));
    Number z = normalize_number(unpack(f, of_c));
    Pair product = Pair(high_product(x.significand, y.significand >> 2), x.significand * (y.significand >> 2));
    Pair addend = Pair(z.significand >> 2, Word(0));
    int product_exponent = choose(product.high == 0, -8 * f.bias, x.exponent + y.exponent + 2);
    int addend_exponent = choose(of_c == 0, -8 * f.bias, z.exponent + 2 - WORD_BITS);

    bool addend_leads = product_exponent < addend_exponent;
    Pair term = shift_to_odd(choose(addend_leads, product, addend), abs(product_exponent - addend_exponent));
    Pair sum = add(choose(addend_leads, addend, product), negate_if(subtracts, term));
    bool turns_sign = SignedWord(sum.high) < 0;
    sum = negate_if(turns_sign, sum);
    bool cancels = both(subtracts, (sum.high | sum.low) == 0);
    bool negative = both(!cancels, is_negative(f, choose(addend_leads, c, a ^ b)) != turns_sign);

    int excess = WORD_BITS - leading_zeros(sum.high);
    Word significand = sum.high << 1 << (WORD_BITS - 1 - excess) | shift_to_odd(sum.low, excess);
    Word finite = round_number(f, Number(significand, max(product_exponent, addend_exponent) + excess));

    Word unbounded = choose(max(of_a, of_b) < f.infinity, Word(0), unbounded_product(f, of_a, of_b));
    Word larger = max(unbounded, of_c);
    Word special = larger | (choose(unbounded == 0, c, a ^ b) & f.sign);
    special = choose(both(subtracts, unbounded == of_c), nan(f), special);
    return choose(larger < f.infinity, with_sign(f, negative, finite), special);
}
