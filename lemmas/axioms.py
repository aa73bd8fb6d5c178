"""All that is taken for granted about the functions. Every lemma is proved from these and real arithmetic."""

from __future__ import annotations

# A statement and its side conditions. Each is applied to the arguments that its innermost function has in the lemma.
AXIOMS: dict[str, tuple[str, ...]] = {
    "exp is positive": ("exp(a) > 0",),
    "exp turns sums into products": ("exp(c) == exp(a) * exp(b)", "c == a + b"),
    "exp lies above its tangent": ("exp(a) >= 1 + a",),
    "exp rises": ("exp(a) < exp(b)", "a < b"),
    "log inverts exp": ("exp(log(a)) == a", "a > 0"),
    "sqrt is the root that is not negative": ("sqrt(a) >= 0 and sqrt(a) * sqrt(a) == a", "a >= 0"),
    "tanh is a ratio of exponentials": ("tanh(a) * (exp(2 * a) + 1) == exp(2 * a) - 1",),
    "erf is odd": ("erf(a) == -erf(b)", "a == -b"),
    "erf rises": ("erf(a) < erf(b)", "a < b"),
    "erf is bounded": ("-1 < erf(a) < 1",),
    "sin and cos lie on the circle": ("sin(a) ** 2 + cos(a) ** 2 == 1",),
    "sin and cos add angles": (
        "sin(c) == sin(a) * cos(b) + cos(a) * sin(b) and cos(c) == cos(a) * cos(b) - sin(a) * sin(b)",
        "c == a + b",
    ),
    "pi is about 3.14159": ("3.14159265 < pi < 3.14159266",),
}
