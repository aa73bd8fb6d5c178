"""The laws that the normal form can apply. It applies one only if a loaded lemma states it."""

from __future__ import annotations

import enum
from collections.abc import Callable


class Law(enum.Enum):
    """A statement in the syntax of lemmas, followed by its side conditions."""

    EXP_ZERO = ("exp(0) == 1",)
    EXP_SUM = ("exp(a + b) == exp(a) * exp(b)",)
    EXP_POSITIVE = ("exp(a) > 0",)
    EXP_RISES = ("exp(a) <= exp(b)", "a <= b")
    EXP_LOG = ("exp(log(a)) == a", "a > 0")
    LOG_EXP = ("log(exp(a)) == a",)
    LOG_PRODUCT = ("log(a * b) == log(a) + log(b)", "a > 0", "b > 0")
    LOG_RISES = ("log(a) <= log(b)", "a > 0", "a <= b")
    SQRT_SQUARED = ("sqrt(a) * sqrt(a) == a", "a >= 0")
    SQRT_PRODUCT = ("sqrt(a * b) == sqrt(a) * sqrt(b)", "a >= 0", "b >= 0")
    SQRT_OF_SQUARE = ("sqrt(a * a) == abs(a)",)
    SQRT_RISES = ("sqrt(a) <= sqrt(b)", "a >= 0", "a <= b")
    TANH_EXP = ("tanh(a) == 1 - 2 / (exp(2 * a) + 1)",)
    TANH_ODD = ("tanh(-a) == -tanh(a)",)
    TANH_RISES = ("tanh(a) <= tanh(b)", "a <= b")
    TANH_BOUNDED = ("abs(tanh(a)) <= 1",)
    ERF_ODD = ("erf(-a) == -erf(a)",)
    ERF_RISES = ("erf(a) <= erf(b)", "a <= b")
    ERF_BOUNDED = ("abs(erf(a)) <= 1",)
    SIN_ODD = ("sin(-a) == -sin(a)",)
    SIN_BOUNDED = ("abs(sin(a)) <= 1",)
    COS_EVEN = ("cos(-a) == cos(a)",)
    COS_BOUNDED = ("abs(cos(a)) <= 1",)
    SHARED_SHIFT = ("a * exp(x - m) + b * exp(y - m) == (a * exp(x) + b * exp(y)) * exp(-m)",)
    CHOSEN_SHIFT = ("where(c > 0, s * exp(a), s * exp(b)) == s * exp(where(c > 0, a, b))",)
    RUNNING_MAXIMUM = ("where(x > m, x, m) == maximum(x, m)",)
    MERGED_SQUARES = (
        "(a / m - b / n) ** 2 * m * n / (m + n) == a * a / m + b * b / n - (a + b) ** 2 / (m + n)",
        "m > 0",
        "n > 0",
    )
    MEAN_SQUARE = (
        "(a + b) ** 2 <= (m + n) * (p + q)",
        "m > 0",
        "n > 0",
        "a * a <= m * p",
        "b * b <= n * q",
    )

    __hash__ = object.__hash__


Laws = Callable[[Law], bool]  # whether a law may be applied; asking counts as using it
