#!/usr/bin/env python3
"""Writes the constants and minimax polynomials of the elementary functions as GLSL. Needs mpmath."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mpmath import mp, mpf  # type: ignore[import-untyped]

OUTPUT = Path(__file__).resolve().parent.parent / "kernels" / "elementary" / "coefficients.glsl"
HEADER = """\
// Constants and minimax polynomials. Written by scripts/coefficients.py: change that, not this.
// Evaluating a polynomial in f64 adds less than 2^-50 to its stated error."""

PRECISION_BITS = 320
GRID_POINTS = 2000
REMEZ_STEPS = 8
# From this many terms on, two interleaved Horner chains are worth one more product: they halve the latency.
TWO_CHAIN_TERMS = 12
# A float times a piece of 29 bits fits in a double.
PIECE_BITS = 29
PIECE_COUNT = 9


@dataclass(frozen=True)
class Polynomial:
    """An approximation of `target` on [low, high] that minimises the largest weight(x) * |error|."""

    name: str
    formula: str
    terms: int
    low: float
    high: float
    target: Callable[[mpf], mpf]
    weight: Callable[[mpf], mpf] | None = None  # 1 / target, the relative error, unless given.
    measure: str = "relative error"


def exp2_slope(x: mpf) -> mpf:
    return mp.expm1(x * mp.ln2) / x


POLYNOMIALS = [
    Polynomial(
        "exp2",
        "(2^x - 1) / x",
        8,
        -0.5,
        0.5,
        exp2_slope,
        weight=lambda x: abs(x) / 2**x,
        measure="relative error of 1 + x p(x)",
    ),
    Polynomial("exp2m1", "(2^x - 1) / x", 9, -0.5, 0.5, exp2_slope),
    Polynomial("log", "log(1 + x) / x", 15, -0.2929, 0.4143, lambda x: mp.log1p(x) / x),
    Polynomial("log2", "log2(1 + x) / x", 18, -0.2929, 0.4143, lambda x: mp.log1p(x) / (x * mp.ln2)),
    Polynomial("sinpi", "sin(pi sqrt(x)) / sqrt(x)", 7, 0, 0.2501, lambda x: mp.sinpi(mp.sqrt(x)) / mp.sqrt(x)),
    Polynomial("atan", "atan(sqrt(x)) / sqrt(x)", 9, 0, 0.1716, lambda x: mp.atan(mp.sqrt(x)) / mp.sqrt(x)),
]


@dataclass(frozen=True)
class Sample:
    x: mpf
    target: mpf
    weight: mpf

    def error(self, coefficients: Sequence[mpf]) -> mpf:
        return (mp.polyval(coefficients[::-1], self.x) - self.target) * self.weight


def sample(polynomial: Polynomial) -> list[Sample]:
    """Chebyshev nodes: dense where the error swings fastest, and never at the targets' removable singularity."""
    middle, radius = (polynomial.high + polynomial.low) / 2, (polynomial.high - polynomial.low) / 2
    samples = []
    for index in range(GRID_POINTS):
        x = middle - radius * mp.cospi(mpf(2 * index + 1) / (2 * GRID_POINTS))
        target = polynomial.target(x)
        samples.append(Sample(x, target, polynomial.weight(x) if polynomial.weight else 1 / target))
    return samples


def level(reference: Sequence[Sample]) -> list[mpf]:
    """The coefficients whose errors at the reference points are equal in size and alternate in sign."""
    terms = len(reference) - 1
    rows = [[*(s.x**power for power in range(terms)), (-1) ** i / s.weight] for i, s in enumerate(reference)]
    return list(mp.lu_solve(rows, [s.target for s in reference]))[:terms]


def extrema(samples: Sequence[Sample], coefficients: Sequence[mpf]) -> list[Sample]:
    """The worst point of each run of errors of one sign."""
    errors = [(s.error(coefficients), s) for s in samples]
    runs = groupby(errors, key=lambda pair: pair[0] > 0)
    return [max(run, key=lambda pair: abs(pair[0]))[1] for _, run in runs]


def fit(polynomial: Polynomial) -> tuple[list[float], float]:
    """Remez's exchange. Returns the coefficients as doubles, lowest power first, and log2 of their error."""
    samples = sample(polynomial)
    # A lopsided start, since a symmetric one would hold x = 0, where a weight may vanish.
    reference = samples[:: GRID_POINTS // (polynomial.terms + 1) + 1]
    for _ in range(REMEZ_STEPS):
        reference = extrema(samples, level(reference))
        if len(reference) != polynomial.terms + 1:
            raise ArithmeticError(f"the error of {polynomial.name} does not alternate {polynomial.terms} times")
    coefficients = [float(c) for c in level(reference)]
    return coefficients, float(mp.log(max(abs(s.error(coefficients)) for s in samples), 2))


def literal(value: mpf) -> str:
    return f"{float(value)!r}LF"


def horner(name: str, variable: str, coefficients: Sequence[float]) -> list[str]:
    *rest, leading = coefficients
    steps = [f"    {name} = fma({name}, {variable}, {literal(c)});" for c in reversed(rest)]
    return [f"    double {name} = {literal(leading)};", *steps]


def polynomial_source(polynomial: Polynomial) -> str:
    coefficients, error = fit(polynomial)
    if polynomial.terms < TWO_CHAIN_TERMS:
        body = [*horner("p", "x", coefficients), "    return p;"]
    else:
        body = [
            "    double square = x * x;",
            *horner("even", "square", coefficients[0::2]),
            *horner("odd", "square", coefficients[1::2]),
            "    return fma(odd, x, even);",
        ]
    bound = math.ceil(error * 10) / 10
    return "\n".join(
        [
            f"// {polynomial.formula} on [{polynomial.low}, {polynomial.high}]; {polynomial.measure} below 2^{bound}.",
            f"double {polynomial.name}_polynomial(double x) {{",
            *body,
            "}",
        ]
    )


def wide_source(name: str, value: mpf) -> str:
    return f"const Wide {name} = Wide({literal(value)}, {literal(value - float(value))});"


def inverse_pi_source() -> str:
    value = 1 / mp.pi
    high = mp.fadd(value, 0, prec=53, rounding="d")
    return "\n".join(
        [
            "// Both parts are positive, so that a product with -0 keeps its sign.",
            f"const double INVERSE_PI_HIGH = {literal(high)};",
            f"const double INVERSE_PI_LOW = {literal(value - high)};",
        ]
    )


def two_over_pi_source() -> str:
    rest = 2 / mp.pi
    pieces = []
    for index in range(1, PIECE_COUNT + 1):
        piece = mp.ldexp(mp.floor(mp.ldexp(rest, index * PIECE_BITS)), -index * PIECE_BITS)
        pieces.append(f"    {literal(piece)}")
        rest -= piece
    return "\n".join(
        [
            f"// The first {PIECE_COUNT * PIECE_BITS} bits of 2 / pi, {PIECE_BITS} at a time.",
            f"const int TWO_OVER_PI_PIECES = {PIECE_COUNT};",
            "const double TWO_OVER_PI[TWO_OVER_PI_PIECES] = double[](",
            ",\n".join(pieces) + ");",
        ]
    )


def main() -> None:
    mp.prec = PRECISION_BITS
    constants = {"PI": +mp.pi, "LN_2": +mp.ln2, "LOG2_E": 1 / mp.ln2}
    sections = [
        HEADER,
        "\n".join(wide_source(name, value) for name, value in constants.items()),
        inverse_pi_source(),
        two_over_pi_source(),
        *map(polynomial_source, POLYNOMIALS),
    ]
    OUTPUT.write_text("\n\n".join(sections) + "\n")


if __name__ == "__main__":
    main()
