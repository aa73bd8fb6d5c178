"""The functions of the spec language, and what each kind of parameter accepts."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

from equikern.frontends import tensors
from equikern.frontends.tensors import Operand
from equikern.frontends.text import suggestion
from equikern.ir.source import InputError
from equikern.ir.tensor import FLOAT_FUNCTIONS, INDEX, Expr, Number, Tensor, dtype_of, show
from equikern.ir.types import DTYPES, TRUTH, DType

Value = Operand | str | tuple["Value", ...] | None

_DTYPE_NAMES = {
    "float": "f32", "double": "f64", "half": "f16", "int": "i32", "long": "i64", "short": "i16",
    "f8e4m3fn": "f8e4m3", "f8e4nv": "f8e4m3", "f8e5": "f8e5m2", "e4m3": "f8e4m3", "e5m2": "f8e5m2",
}  # fmt: skip
_DTYPE_PREFIXES = {"bfloat": "bf", "float": "f", "fp": "f", "uint": "u", "int": "i", "s": "i"}


def parse_dtype(text: str) -> DType:
    """`f32`, also as NumPy, PyTorch, Triton and C spell it."""
    name = text.strip().lower().rpartition(".")[2].removesuffix("_t").replace("_", "")
    name = re.sub(r"^[a-z]+(?=\d)", lambda prefix: _DTYPE_PREFIXES.get(prefix[0], prefix[0]), name)
    name = _DTYPE_NAMES.get(name, name)
    if name not in DTYPES:
        raise InputError(f"`{text}` is not one of the types {' '.join(DTYPES)}{suggestion(name, DTYPES)}")
    return DTYPES[name]


def as_operand(value: Value) -> Operand:
    if isinstance(value, tuple):
        return tensors.stack([as_operand(item) for item in value])
    if value is None or isinstance(value, str):
        raise InputError(f"expected a number or a tensor, found {value!r}")
    return value


def as_tensor(value: Value) -> Tensor:
    return tensors.tensor(as_operand(value))


def as_size(value: Value) -> Expr:
    if not isinstance(value, Expr):
        raise InputError("expected an integer over the sizes")
    if dtype_of(value) != INDEX:
        raise InputError(f"`{show(value)}` is not an integer" + " (`//` divides integers)" * (dtype_of(value) != TRUTH))
    return value


def as_integer(value: Value) -> int:
    if not isinstance(value, Number) or value.dtype.type.is_float:
        raise InputError("expected a fixed integer")
    return int(value.value)


def _as_text(value: Value) -> str:
    if not isinstance(value, str):
        raise InputError("expected a string")
    return value


def _sequence(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def _integers(value: Value) -> list[int] | None:
    return None if value is None else [as_integer(item) for item in _sequence(value)]


def _pieces(value: Value) -> list[Operand]:
    if not isinstance(value, tuple):
        raise InputError("expected a list of tensors")
    return [as_operand(item) for item in value]


def _widths(value: Value) -> list[tuple[Expr, Expr]]:
    nested = any(isinstance(item, tuple) for item in _sequence(value))
    pairs = [_sequence(item) for item in (_sequence(value) if nested else [value])]
    if not all(1 <= len(pair) <= 2 for pair in pairs):
        raise InputError("expected pairs of widths, before and after")
    return [(as_size(pair[0]), as_size(pair[-1])) for pair in pairs]


def _optional(convert: Callable[[Value], object]) -> Callable[[Value], object]:
    return lambda value: None if value is None else convert(value)


_ONE_AXIS = ("cumsum", "argmax", "concatenate", "stack", "repeat", "expand_dims")

# By the parameter's name. Any other takes a number or a tensor.
_PARAMETERS: dict[str, Callable[[Value], object]] = {
    "axis": _integers,
    "axes": _integers,
    "axis1": as_integer,
    "axis2": as_integer,
    "keepdims": lambda value: bool(as_integer(value)),
    "dtype": lambda value: parse_dtype(_as_text(value)),
    "subscripts": _as_text,
    "shape": lambda value: [as_size(item) for item in _sequence(value)],
    "pieces": _pieces,
    "widths": _widths,
    "low": _optional(as_operand),
    "high": _optional(as_operand),
    **dict.fromkeys(("start", "stop", "step", "repeats", "k", "ddof"), as_size),
}
_KEYWORDS = {
    "dim": "axis", "keepdim": "keepdims", "pad_width": "widths", "constant_values": "value", "diagonal": "k",
    "a_min": "low", "a_max": "high", "min": "low", "max": "high",
}  # fmt: skip


def _unary(function: str) -> Callable[..., Operand]:
    return lambda x: tensors.apply(function, x)


def _binary(function: str) -> Callable[..., Operand]:
    return lambda x, y: tensors.apply(function, x, y)


ELEMENTWISE: dict[str, Callable[..., Operand]] = {
    **{name: _unary(name) for name in (*FLOAT_FUNCTIONS, "abs", "floor", "round")},
    **{name: _binary(name) for name in ("maximum", "minimum")},
    **{name: getattr(tensors, name) for name in ("log1p", "expm1", "rsqrt", "sigmoid", "silu", "relu", "clip")},
    "fma": lambda a, b, c: tensors.apply("fma", a, b, c),
}
_OF_TENSORS: dict[str, Callable[..., Operand]] = {
    **{name: partial(tensors.reduce, name) for name in ("sum", "prod", "max", "min")},
    **{name: getattr(tensors, name) for name in ("mean", "var", "logsumexp", "softmax", "cumsum", "argmax")},
    **{name: getattr(tensors, name) for name in ("reshape", "transpose", "swapaxes", "expand_dims", "repeat", "pad")},
    **{name: getattr(tensors, name) for name in ("concatenate", "stack", "arange", "tril", "triu", "einsum", "matmul")},
}
FUNCTIONS = ELEMENTWISE | _OF_TENSORS | {name: getattr(tensors, name) for name in ("where", "cast", "cdiv")}


def call(name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Operand:
    if name not in FUNCTIONS:
        raise InputError(f"there is no function `{name}`{suggestion(name, FUNCTIONS)}")
    if name in ("min", "max") and len(arguments) > 1 and all(isinstance(each, Expr) for each in arguments):
        return reduce(_binary(f"{name}imum"), map(as_operand, arguments))
    signature = inspect.signature(FUNCTIONS[name])
    try:
        bound = signature.bind(*arguments, **{_KEYWORDS.get(key, key): value for key, value in keywords.items()})
    except TypeError as error:
        raise InputError(f"{name}({', '.join(signature.parameters)}): {error}") from None
    for parameter, value in bound.arguments.items():
        try:
            bound.arguments[parameter] = _argument(name, parameter, value)
        except InputError as error:
            raise InputError(f"`{parameter}` of {name}: {error.message}") from None
    return FUNCTIONS[name](*bound.args, **bound.kwargs)


def _argument(function: str, parameter: str, value: Any) -> object:
    if parameter == "operands":
        return _pieces(value)
    if parameter == "x" and function in _OF_TENSORS:
        return as_tensor(value)
    if parameter == "axis" and function in _ONE_AXIS:
        flattens = value is None and function in ("cumsum", "argmax", "repeat")
        return None if flattens else as_integer(value)
    return _PARAMETERS.get(parameter, as_operand)(value)
