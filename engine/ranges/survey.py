"""What is known of one contract at the sizes that have been tried."""

from __future__ import annotations

import math
import statistics
import time

from attrs import evolve

from equikern.engine.fixed import verify_at
from equikern.engine.options import Options
from equikern.engine.outcome import Kind, Outcome
from equikern.engine.ranges.space import Sizes, Space
from equikern.ir.contract import Contract
from equikern.ir.source import InputError
from equikern.semantics.proof import Proof

_GLANCE = 1.2  # seconds that a probe is given at the least
_BUSIEST = 4  # times longer that work may take for the sake of other processes


class Survey:
    def __init__(self, contract: Contract, options: Options, proof: Proof) -> None:
        self.contract, self.options, self.proof = contract, options, proof
        self.space = Space.of(contract.sizes, contract.assume)
        self.outcomes: dict[Sizes, Outcome] = {}
        self.conclusion: Outcome | None = None  # about all sizes, if none is known to fail
        self._seconds: list[float] = []
        self._too_slow: dict[Sizes, float] = {}  # with the seconds that they were given
        self._start = time.monotonic(), time.process_time()

    @property
    def failures(self) -> dict[Sizes, Outcome]:
        return {sizes: outcome for sizes, outcome in self.outcomes.items() if outcome.failed}

    @property
    def proved(self) -> bool:
        return self.conclusion is not None and self.conclusion.kind is Kind.PROVED

    @property
    def pace(self) -> float:
        """The seconds that one choice of sizes has tended to take."""
        return statistics.median_low(self._seconds or [0.0])

    def allowing(self, seconds: float) -> float:
        """More on a busy machine, so that its load does not change what is found."""
        wall, own = time.monotonic() - self._start[0], time.process_time() - self._start[1]
        return seconds * min(max(wall / max(own, 0.01), 1), _BUSIEST)

    def where(self, sizes: Sizes) -> str:
        named = self.space.named(sizes)
        return ", ".join(f"{name} = {named[name]}" for name, values in self.contract.sizes.items() if len(values) > 1)

    def at(self, sizes: Sizes, deadline: float = math.inf) -> Outcome:
        if sizes in self.outcomes:
            return self.outcomes[sizes]
        start, proof = time.monotonic(), evolve(self.proof, deadline=min(deadline, self.proof.deadline))
        try:
            outcome = verify_at(self.contract, self.space.named(sizes), self.options, proof)
        except InputError as error:
            where = self.where(sizes)
            raise InputError(f"{error.message}, at {where}" if where else error.message, error.span) from None
        if outcome.kind is Kind.UNKNOWN and time.monotonic() > proof.deadline:
            self._too_slow[sizes] = proof.deadline - start
        else:
            self.outcomes[sizes] = outcome
            self._seconds.append(time.monotonic() - start)
        return outcome

    def probe(self, sizes: Sizes, seconds: float = _GLANCE) -> Outcome | None:
        """The outcome, if it comes soon enough. Nothing is tried above two choices that were too slow."""
        left = self.proof.deadline - time.monotonic()
        patience = max(self.allowing(seconds), 4 * self.pace, self._seconds[0]) if self._seconds else left / 2
        slow = [other for other, given in self._too_slow.items() if given > patience * 0.6]
        hopeless = sizes in slow or sum(all(map(int.__le__, other, sizes)) for other in slow) > 1
        if sizes not in self.outcomes and not hopeless and left > 0:
            self.at(sizes, time.monotonic() + patience)
        return self.outcomes.get(sizes)
