// Decides whether an estimate is good enough to round (Ziv's test), and narrows accurate values without rounding twice.
//
// A tie is a point halfway between two neighbouring floats. An estimate rounds as the true value does unless a tie
// lies between them. About one estimate in 2^14 is too near a tie to tell.
//
// The f16 functions of one argument need no test: for each of their 65536 inputs, the estimate rounds correctly.

// Every function named `_estimate` has a relative error below this, 2^-39.
const double ESTIMATE_ERROR = 1.0LF / double(1UL << 39);

// Whether `estimate` may round to another f32 than the true value. It looks at the 29 bits that narrowing drops, so it
// is blind to the ties between subnormals. That is harmless where a subnormal result is the argument itself, as in sin.
bool is_near_tie(double estimate) {
    const uint dropped_bits = (1u << 29) - 1u;
    const uint tie = 1u << 28;
    const uint margin = 1u << 14;  // ESTIMATE_ERROR, in units of the last of 53 bits.
    uint past_window_start = uint(doubleBitsToUint64(estimate)) - (tie - margin);
    return (past_window_start & (dropped_bits & ~(2u * margin - 1u))) == 0u;
}

// The true value lies between these. Narrowing both is a test that also serves subnormals and f16.
double inner_bound(double estimate) { return estimate * (1.0LF - ESTIMATE_ERROR); }
double outer_bound(double estimate) { return estimate * (1.0LF + ESTIMATE_ERROR); }

// Truncates to a double and sets the last bit if anything was lost. Narrowing the result to f32 or f16 then gives what
// rounding `value` directly would (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
double round_to_odd(Wide value) {
    bool is_inexact = value.low != 0.0LF;
    bool high_overshoots = times_sign_of(value.low, value.high) < 0.0LF;
    return uint64BitsToDouble((doubleBitsToUint64(value.high) - uint64_t(high_overshoots)) | uint64_t(is_inexact));
}

float narrow(Wide value) { return float(round_to_odd(value)); }
