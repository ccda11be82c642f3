// Selections and bit tricks that keep the fast paths free of branches.
//
// glslang turns `?:`, `&&` and `||` into branches unless their operands are trivial. So the fast paths use `choose`,
// and name a condition before they combine it with another.

const float INFINITY = 1.0 / 0.0;
const float NAN = 0.0 / 0.0;

// Adding 1.5 * 2^52 rounds a double below 2^51 to an integer, and leaves that integer in the low bits of the sum.
const double INTEGER_SHIFT = 6755399441055744.0LF;

const uint64_t SIGN_BIT = 1UL << 63;

bool choose(bool condition, bool yes, bool no) { return condition ? yes : no; }
int choose(bool condition, int yes, int no) { return condition ? yes : no; }
uint choose(bool condition, uint yes, uint no) { return condition ? yes : no; }
uint64_t choose(bool condition, uint64_t yes, uint64_t no) { return condition ? yes : no; }
float choose(bool condition, float yes, float no) { return condition ? yes : no; }
double choose(bool condition, double yes, double no) { return condition ? yes : no; }

// Unlike min and max, these let a NaN through, and are one instruction on x86.
float at_most(float x, float limit) { return choose(x > limit, limit, x); }
float at_least(float x, float limit) { return choose(x < limit, limit, x); }
double at_most(double x, double limit) { return choose(x > limit, limit, x); }
double at_least(double x, double limit) { return choose(x < limit, limit, x); }

bool has_sign_bit(double x) { return doubleBitsToInt64(x) < 0L; }

// `value`, negated if `source` has its sign bit set.
double times_sign_of(double value, double source) {
    return uint64BitsToDouble(doubleBitsToUint64(value) ^ (doubleBitsToUint64(source) & SIGN_BIT));
}

// 2^exponent, for an exponent in [-1022, 1023].
double power_of_two(int exponent) { return uint64BitsToDouble(uint64_t(uint(exponent + 1023)) << 52); }
