// Double-double arithmetic, in which the slow paths work.
//
// The error of `add` is below 2^-104 of its larger operand. The other operations are within 2^-103 of their result.

// The unevaluated sum high + low, where high is that sum rounded to a double.
struct Wide {
    double high;
    double low;
};

Wide widen(double x) { return Wide(x, 0.0LF); }

Wide negate(Wide a) { return Wide(-a.high, -a.low); }

// Exact when `factor` is a power of two, of either sign.
Wide scale(Wide a, double factor) { return Wide(a.high * factor, a.low * factor); }

// Knuth's two-sum.
Wide exact_sum(double a, double b) {
    double sum = a + b;
    double b_share = sum - a;
    return Wide(sum, (a - (sum - b_share)) + (b - b_share));
}

// Dekker's two-sum, which needs |larger| >= |smaller|.
Wide exact_ordered_sum(double larger, double smaller) {
    double sum = larger + smaller;
    return Wide(sum, smaller - (sum - larger));
}

Wide exact_product(double a, double b) {
    double product = a * b;
    return Wide(product, fma(a, b, -product));
}

Wide add(Wide a, Wide b) {
    Wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

Wide subtract(Wide a, Wide b) { return add(a, negate(b)); }

Wide multiply(Wide a, Wide b) {
    Wide product = exact_product(a.high, b.high);
    return exact_ordered_sum(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

Wide divide(Wide a, Wide b) {
    double quotient = a.high / b.high;
    double remainder = fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low);
    return exact_ordered_sum(quotient, remainder / b.high);
}

// For a > 0.
Wide square_root(Wide a) {
    double root = sqrt(a.high);
    return exact_ordered_sum(root, (fma(-root, root, a.high) + a.low) / (root + root));
}
