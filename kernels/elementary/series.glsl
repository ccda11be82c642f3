// The two power series behind every slow path. They compute their coefficients as they go, and so need no tables.
//
// In both, each term is less than half of the one before, so early rounding errors fade and the relative error of the
// sum is below 2^-102, plus the first term left out.

// sum * z + coefficient, for |sum * z| <= |coefficient|. The result is left unnormalised (a compensated Horner step),
// so that the next step waits for one product and one sum only.
Wide horner_step(Wide sum, Wide z, Wide coefficient) {
    Wide product = exact_product(sum.high, z.high);
    Wide next = exact_ordered_sum(coefficient.high, product.high);
    return Wide(next.high, fma(sum.low, z.high, fma(sum.high, z.low, product.low) + (next.low + coefficient.low)));
}

// The sum of z^i / n! over n = first + i * stride, up to n = last <= 29, where stride is 1 or 2 and first is
// last % stride. It works with the integers last! / n!, which are exact, and divides once.
Wide factorial_series(Wide z, int last, int stride) {
    Wide coefficient = widen(1.0LF);
    Wide sum = coefficient;
    for (int n = last; n >= stride; n -= stride) {
        coefficient = multiply(coefficient, widen(double(choose(stride == 1, n, n * (n - 1)))));
        sum = horner_step(sum, z, coefficient);
    }
    return divide(sum, coefficient);
}

// The sum of z^i / (2i + 1) over i < terms. Times s, it is atanh(s) for z = s^2 and atan(s) for z = -s^2.
Wide odd_reciprocal_series(Wide z, int terms) {
    Wide sum = widen(0.0LF);
    for (double n = double(2 * terms - 1); n > 0.0LF; n -= 2.0LF) {
        double reciprocal = 1.0LF / n;
        sum = horner_step(sum, z, Wide(reciprocal, fma(-reciprocal, n, 1.0LF) * reciprocal));
    }
    return exact_ordered_sum(sum.high, sum.low);
}
