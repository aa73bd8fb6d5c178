"""The sizes and tensors of a contract."""

from __future__ import annotations

import keyword
import math
from collections.abc import Mapping, Sequence

from equikern.frontends import tensors
from equikern.frontends.contracts.document import Entry
from equikern.frontends.contracts.functions import as_size, parse_dtype
from equikern.frontends.contracts.language import Names, parse_scalar
from equikern.frontends.tensors.promotion import convert
from equikern.ir.contract import Declaration, Role
from equikern.ir.tensor import INDEX, Expr, Number, Size, evaluate, show, walk, whole
from equikern.ir.types import TRUTH, DType

TENSOR_KEYS = ("dtype", "shape", "role", "range", "init", "strides", "align", "distinct", "sorted")
MAX_ALIGN = 1 << 16


def scalar(entry: Entry, names: Names) -> Expr:
    """A number, or a string over the sizes."""
    if isinstance(entry.value, int | float):
        return tensors.scalar(entry.value)
    with entry.blamed():
        expr = parse_scalar(entry.of_type(str, "a number or an expression in quotes"), names)
        if not varies(expr):
            evaluate(expr, {})  # so that a division by zero is reported here
        return expr


def varies(expr: Expr) -> bool:
    return any(isinstance(part, Size) for part in walk([expr]))


def size(entry: Entry, names: Names, least: int | None = None) -> Expr:
    with entry.blamed():
        expr = as_size(scalar(entry, names))
    if isinstance(expr, Number) and not (INDEX.limits[0] if least is None else least) <= expr.value <= INDEX.limits[1]:
        raise entry.error(f"{expr.value} is {'too large' if expr.value > 0 else 'too small'}")
    return expr


def fixed_size(entry: Entry, names: Names, least: int | None = None) -> int:
    expr = size(entry, names, least)
    if varies(expr):
        raise entry.error(f"`{show(expr)}` must not vary with the sizes")
    return int(evaluate(expr, {}))


def condition(entry: Entry, names: Names) -> Expr:
    return convert(scalar(entry, names), TRUTH)


def data_type(entry: Entry) -> DType:
    with entry.blamed():
        return parse_dtype(entry.text())


def require_name(entry: Entry, name: str, taken: Mapping[str, object]) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name == "null":
        raise entry.error(f"`{name}` cannot be used as a name in expressions")
    if name in taken:
        raise entry.error(f"`{name}` is already the name of a size")


def read_sizes(entries: Mapping[str, Entry]) -> tuple[dict[str, Sequence[int]], dict[str, Expr]]:
    """The values of each size, and what each name stands for: a size with one value is that number."""
    values: dict[str, Sequence[int]] = {}
    names: dict[str, Expr] = {}
    with tensors.scope(values):
        for name, entry in entries.items():
            require_name(entry, name, names)
            if isinstance(entry.value, str) and varies(derived := size(entry, names)):
                names[name] = derived
                continue
            values[name] = _values(entry, names)
            names[name] = whole(values[name][0]) if len(values[name]) == 1 else Size(name)
    return values, names


def _values(entry: Entry, names: Names) -> Sequence[int]:
    if isinstance(entry.value, dict):
        ends = entry.table(("min", "max"), required=("min", "max"))
        low, high = fixed_size(ends["min"], names), fixed_size(ends["max"], names)
        if not 0 <= high - low < INDEX.limits[1]:
            raise entry.error(f"the range from {low} to {high} is {'empty' if low > high else 'too large'}")
        return range(low, high + 1)
    if not (listed := {fixed_size(item, names) for item in entry.one_or_more()}):
        raise entry.error("the list of values is empty")
    return tuple(sorted(listed))


def read_tensor(name: str, entry: Entry, names: Names) -> Declaration:
    keys = entry.table(TENSOR_KEYS, required=("dtype", "shape"))
    dtype = data_type(keys["dtype"])
    shape = tuple(size(extent, names, least=0) for extent in keys["shape"].items())
    role = entry.get("role", "in").choice({role.value: role for role in Role})
    strides = tuple(size(stride, names, least=0) for stride in keys["strides"].items()) if "strides" in keys else None
    if strides is not None and len(strides) != len(shape):
        raise keys["strides"].error(f"there are {len(strides)} strides for {len(shape)} axes")
    align = fixed_size(entry.get("align", 256), names, least=1)
    if align & (align - 1) or align > MAX_ALIGN:
        raise keys["align"].error(f"{align} is not a power of two up to {MAX_ALIGN}")
    distinct, ordered = entry.get("distinct", False).flag(), entry.get("sorted", False).flag()
    for key in ("range", "distinct", "sorted"):
        if key in keys and keys[key].value is not False:
            if role in (Role.OUT, Role.SCRATCH) or "init" in keys:
                raise keys[key].error("this describes an input, which has the role in or inout and no `init`")
            if key != "range" and dtype.type.is_float:
                raise keys[key].error("this applies to integer tensors only")
    return Declaration(
        name,
        dtype,
        shape,
        entry.span,
        role,
        range=_range(keys["range"], dtype, names) if "range" in keys else None,
        init=_element(keys["init"], dtype, names) if "init" in keys else None,
        strides=strides,
        align=align,
        distinct=distinct,
        sorted=ordered,
    )


def _element(entry: Entry, dtype: DType, names: Names) -> Expr:
    """A value that an element may hold."""
    expr = scalar(entry, names)
    if dtype.type.is_float:
        return expr
    if not isinstance(expr, Number):
        return size(entry, names)
    if not dtype.limits[0] <= expr.value <= dtype.limits[1] or expr.value % 1:
        raise entry.error(f"{show(expr)} is not a value of {dtype}")
    return whole(int(expr.value))


def _range(entry: Entry, dtype: DType, names: Names) -> tuple[Expr, Expr]:
    if len(ends := entry.items()) != 2:
        raise entry.error("expected [low, high]")
    low, high = (
        whole(dtype.limits[end.value > 0])
        if isinstance(end.value, float) and math.isinf(end.value) and not dtype.type.is_float
        else _element(end, dtype, names)
        for end in ends
    )
    if not varies(low) and not varies(high) and not evaluate(low, {}) <= evaluate(high, {}):
        raise entry.error(f"no value lies from {show(low)} to {show(high)}")
    return low, high
