// Comparisons, minima and maxima.

bool is_nan(Format f, Word x) { return (x & (f.sign - ONE)) > f.infinity; }
bool are_ordered(Format f, Word a, Word b) { return !either(is_nan(f, a), is_nan(f, b)); }

// An integer in the order of the values, the same for both zeros.
SignedWord rank(Format f, Word x) {
    Word magnitude = magnitude_of(f, x);
    return SignedWord(choose(is_negative(f, x), -magnitude, magnitude));
}

bool sb_feq(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    return both(!is_nan(f, a), rank(f, a) == rank(f, b));
}

bool sb_fne(Word a, Word b, int from, int to, bool flush) { return !sb_feq(a, b, from, to, flush); }

bool sb_flt(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    return both(are_ordered(f, a, b), rank(f, a) < rank(f, b));
}

bool sb_fle(Word a, Word b, int from, int to, bool flush) {
    Format f = format_of(from, flush);
    return both(are_ordered(f, a, b), rank(f, a) <= rank(f, b));
}

// Unlike `rank`, this puts -0 before +0.
SignedWord strict_rank(Format f, Word x) { return SignedWord(choose(is_negative(f, x), x ^ (f.sign - ONE), x)); }

Word extremum(Format f, Word a, Word b, bool is_minimum) {
    bool a_wins = (strict_rank(f, a) < strict_rank(f, b)) == is_minimum;
    Word winner = choose(either(is_nan(f, b), both(a_wins, !is_nan(f, a))), a, b);
    return magnitude_of(f, winner) | (winner & f.sign);
}

Word sb_fmin(Word a, Word b, int from, int to, bool flush) { return extremum(format_of(from, flush), a, b, true); }
Word sb_fmax(Word a, Word b, int from, int to, bool flush) { return extremum(format_of(from, flush), a, b, false); }
