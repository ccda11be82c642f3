// Constants and minimax polynomials. Written by scripts/coefficients.py: change that, not this.
// Each step of a polynomial adds less than 3 units, which each later step multiplies by x.

const Real REAL_LN_2 = Real(false, 0xb17217f7d1cf79abUL, 0);
const Real REAL_LOG2_E = Real(false, 0xb8aa3b295c17f0bbUL, 1);
const Real REAL_QUARTER_PI = Real(false, 0xc90fdaa22168c234UL, 0);
const uint LN_2_NEXT_16_BITS = 0xc9e3u;
const uint64_t ROOT_OF_HALF = 0xb504f333f9de6484UL;
const uint64_t TAN_OF_EIGHTH_PI = 0x6a09e667f3bcc908UL;

// 1 / (2 pi), with 2 words before the point.
const uint TURNS_PER_RADIAN[10] = uint[](
    0x00000000u, 0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u,
    0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau, 0xf7aef158u);

// (1 - e^-x) / x on [0, 0.6932]; relative error below 2^-61.9.
uint64_t decay_polynomial(uint64_t x) {
    uint64_t p = 0x0000000683a6b6faUL;
    p = 0x000000675af47ef2UL - times(p, x);
    p = 0x0000049b3c88a7b2UL - times(p, x);
    p = 0x00002e38ed218427UL - times(p, x);
    p = 0x0001a018c2a65ecfUL - times(p, x);
    p = 0x000d00cfafa36c2eUL - times(p, x);
    p = 0x005b05b048f8fb69UL - times(p, x);
    p = 0x022222221fea3286UL - times(p, x);
    p = 0x0aaaaaaaaa815cebUL - times(p, x);
    p = 0x2aaaaaaaaaa91c2bUL - times(p, x);
    p = 0x7ffffffffffffa19UL - times(p, x);
    p = 0xfffffffffffffffcUL - times(p, x);
    return p;
}

// atanh(sqrt(x)) / (2 sqrt(x)) on [0, 0.02944]; relative error below 2^-65.8.
uint64_t atanh_polynomial(uint64_t x) {
    uint64_t p = 0x087d02fc41d1e08fUL;
    p = 0x087aa8f7d96bf688UL + times(p, x);
    p = 0x09d9088414089c75UL + times(p, x);
    p = 0x0ba2e6dba5be9bd9UL + times(p, x);
    p = 0x0e38e3931f6638f8UL + times(p, x);
    p = 0x1249249241ef934bUL + times(p, x);
    p = 0x19999999999ee7bfUL + times(p, x);
    p = 0x2aaaaaaaaaaaa92aUL + times(p, x);
    p = 0x8000000000000000UL + times(p, x);
    return p;
}

// sin(pi sqrt(x) / 2) / (2 sqrt(x)) on [0, 1]; relative error below 2^-63.0.
uint64_t sine_polynomial(uint64_t x) {
    uint64_t p = 0x000000000005fad2UL;
    p = 0x0000000003557581UL - times(p, x);
    p = 0x000000016fad443fUL - times(p, x);
    p = 0x0000007a3d0cdf24UL - times(p, x);
    p = 0x00001e3074fdc28aUL - times(p, x);
    p = 0x000541e0d21faf7fUL - times(p, x);
    p = 0x009969667315ea8bUL - times(p, x);
    p = 0x0a335e33bad570c8UL - times(p, x);
    p = 0x52aef39896f94afaUL - times(p, x);
    p = 0xc90fdaa22168c235UL - times(p, x);
    return p;
}

// atan(sqrt(x)) / sqrt(x) on [0, 0.1716]; relative error below 2^-64.0.
uint64_t arctangent_polynomial(uint64_t x) {
    uint64_t p = 0x03e00fca55fd0420UL;
    p = 0x088db9a2f592bcb2UL - times(p, x);
    p = 0x0b8586d5c3cbd188UL - times(p, x);
    p = 0x0d5b68ae1ec1d88fUL - times(p, x);
    p = 0x0f0b79336257dbc2UL - times(p, x);
    p = 0x1110c488e216665dUL - times(p, x);
    p = 0x13b136adedd7a019UL - times(p, x);
    p = 0x1745d148d4287960UL - times(p, x);
    p = 0x1c71c71b5c51847fUL - times(p, x);
    p = 0x249249248e2a9c4bUL - times(p, x);
    p = 0x33333333332b0dc6UL - times(p, x);
    p = 0x5555555555554effUL - times(p, x);
    p = 0xffffffffffffffffUL - times(p, x);
    return p;
}
