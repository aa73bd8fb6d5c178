"""What it means for a goal to fail, as a formula."""

from __future__ import annotations

from equikern.backends.formulas import Formula
from equikern.semantics.evaluate.views import view_of
from equikern.semantics.smt.encoder import Encoder
from equikern.semantics.smt.floats import Reals
from equikern.semantics.smt.logic import and_, not_
from equikern.semantics.terms import Term


def differ(encoder: Encoder, reals: Reals, kernel: Term, other: Term, given: Term) -> Formula:
    """`given` holds, `other` is defined, and `kernel` is something else."""
    view = view_of(other.type) or view_of(kernel.type)
    if view is None:
        return and_(encoder.value(given), not_(encoder.same_bits(kernel, other)))
    expected = encoder.value(other, view)
    if (compared := and_(encoder.value(given), reals.defined(expected))).is_false():
        return compared
    return and_(compared, not_(reals.equal(encoder.value(kernel, view), expected)))
