"""The plain way to prove a kernel: run each thread alone, and ask Z3 once whether any output differs from the spec.

It checks no safety, and knows only sums and products of f32 between block barriers. Both favour it.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping
from fractions import Fraction

import z3
from attrs import evolve

from equikern.ir import tensor
from equikern.ir.contract import Assignment, Contract, Launch, Pointer
from equikern.ir.ops import Op
from equikern.ir.program import Immediate
from equikern.ir.types import F32
from equikern.semantics import integers
from equikern.semantics.ieee import formats

TIMEOUT = 60  # seconds
Value = int | str  # bits, or a real in SMT-LIB

_FORMS = {
    **dict.fromkeys((Op.FADD, "add"), "(+ {} {})"),
    **dict.fromkeys((Op.FSUB, "sub"), "(- {} {})"),
    **dict.fromkeys((Op.FMUL, "mul"), "(* {} {})"),
    Op.FMA: "(+ (* {} {}) {})",
}


def prove(contract: Contract) -> tuple[str, float, float]:
    """Z3's answer, where unsat is a proof; the seconds to unroll; and Z3's seconds."""
    start = time.perf_counter()
    script = _Unrolling(contract).script()
    unrolled = time.perf_counter()
    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=1000 * TIMEOUT)
    solver.from_string(script)
    return str(solver.check()), unrolled - start, time.perf_counter() - unrolled


def _literal(value: Fraction | float) -> str:
    numerator, denominator = value.as_integer_ratio()
    return f"(/ {numerator}.0 {denominator}.0)" if numerator >= 0 else f"(- {_literal(-value)})"


def _points(extents: tuple[tensor.Expr, ...]) -> Iterator[tuple[int, ...]]:
    return itertools.product(*(range(tensor.evaluate(extent, {})) for extent in extents))


class _Unrolling:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._bases = {name: (n + 1) << 40 for n, name in enumerate(contract.tensors)}
        self._memory: dict[int, Value] = {}  # every space has addresses of its own
        self._lines: list[str] = []

    def script(self) -> str:
        (launch,), (spec,) = self._contract.steps, self._contract.other
        assert isinstance(launch, Launch) and isinstance(spec, Assignment)
        for block in _points(launch.grid):
            threads = [self._thread(launch, block, thread) for thread in _points(launch.block)]
            while threads := [thread for thread in threads if next(thread, False)]:
                pass
        differences = [
            f"(distinct {self._real(self._load(self._bases[name] + 4 * n))} {self._element(value, index)})"
            for name, value in spec.values.items()
            for n, index in enumerate(_points(value.shape))
        ]
        return "\n".join([*self._lines, f"(assert (or {' '.join(differences)}))"])

    def _thread(self, launch: Launch, block: tuple[int, ...], thread: tuple[int, ...]) -> Iterator[bool]:
        """Pauses at each barrier."""
        named = {variable.name: (n + 1) << 20 for n, variable in enumerate(launch.kernel.variables)}
        for parameter, ((_, field),) in zip(launch.kernel.parameters, launch.arguments, strict=True):
            named[parameter.name] = self._bases[field.tensor] if isinstance(field, Pointer) else field.value.value
        for name, values in (("thread", thread), ("block", block)):
            named |= {f"{name}.{axis}": value for axis, value in zip("xyz", values, strict=True)}
        blocks, registers = {each.label: each for each in launch.kernel.blocks}, {}
        current = launch.kernel.blocks[0]
        while True:
            for instruction in current.instructions:
                if instruction.predicate and not registers[instruction.predicate]:
                    continue
                operation, results = instruction.operation, []
                values = [x.bits if isinstance(x, Immediate) else registers[x] for x in instruction.operands]
                match operation.op:
                    case Op.EXIT:
                        return
                    case Op.JUMP | Op.BRANCH:
                        current = blocks[current.targets[bool(values) and not values[0]]]
                    case Op.BARRIER:
                        yield True
                    case Op.SPECIAL | Op.PARAM | Op.ADDRESS:
                        results = [named[operation.data]]
                    case Op.LOAD | Op.STORE:
                        at = (values[0] + values[1]) % 2**operation.space.address_bits
                        self._memory.update((at + 4 * n, value) for n, value in enumerate(values[2:]))
                        results = [self._load(at + 4 * n) for n in range(len(instruction.results))]
                    case Op.COPY | Op.SELECT:
                        results = [values[0] if operation.op is Op.COPY else values[1 if values[0] else 2]]
                    case op if op.is_float:
                        results = [self._define(_FORMS[op].format(*map(self._real, values)))]
                    case _:
                        results = [int(integers.evaluator(operation)(*values))]
                registers.update(zip(instruction.results, results, strict=True))

    def _element(self, array: tensor.Tensor, index: tuple[int, ...]) -> str:
        if isinstance(array, tensor.Computed):
            return self._spec(array.body, dict(zip(array.axes, index, strict=True)))
        offset = 0
        for extent, position in zip(array.shape, index, strict=True):
            offset = offset * tensor.evaluate(extent, {}) + position
        return self._real(self._load(self._bases[array.name] + 4 * offset))

    def _spec(self, expr: tensor.Expr, axes: Mapping[tensor.Axis, int]) -> str:
        def whole(part: tensor.Expr) -> tensor.Expr:
            if isinstance(part, tensor.Apply):
                return evolve(part, operands=tuple(map(whole, part.operands)))
            return tensor.whole(axes[part]) if isinstance(part, tensor.Axis) else part

        match expr:
            case tensor.Number():
                return _literal(Fraction(expr.value))
            case tensor.Element():
                return self._element(expr.tensor, tuple(tensor.evaluate(whole(part), {}) for part in expr.index))
            case tensor.Reduce("sum"):
                terms = (self._spec(expr.body, {**axes, expr.axis: n}) for (n,) in _points((expr.axis.extent,)))
                return f"(+ {' '.join(terms)})"
            case tensor.Apply("where", (condition, yes, no)):
                return self._spec(yes if tensor.evaluate(whole(condition), {}) else no, axes)
        return _FORMS[expr.function].format(*(self._spec(operand, axes) for operand in expr.operands))

    def _load(self, address: int) -> Value:
        if address not in self._memory:
            self._lines.append(f"(declare-const m{address} Real)")
            self._memory[address] = f"m{address}"
        return self._memory[address]

    def _define(self, formula: str) -> str:
        self._lines.append(f"(define-fun t{len(self._lines)} () Real {formula})")
        return f"t{len(self._lines) - 1}"

    def _real(self, value: Value) -> str:
        return value if isinstance(value, str) else _literal(formats.exact(F32, value))
