"""The claim that every way in produces: these launches, on these tensors, compute that."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence

from attrs import field, frozen

from equikern.ir.program import Kernel
from equikern.ir.source import Span
from equikern.ir.tensor import Expr, Tensor
from equikern.ir.types import DType


class Role(enum.Enum):
    IN = "in"
    OUT = "out"
    INOUT = "inout"
    SCRATCH = "scratch"


class Semantics(enum.Enum):
    REAL = "real"
    BITS = "bits"
    TOLERANCE = "tolerance"


@frozen
class Declaration:
    """One tensor, in an allocation of its own."""

    name: str
    dtype: DType
    shape: tuple[Expr, ...]
    span: Span
    role: Role = Role.IN
    range: tuple[Expr, Expr] | None = None
    init: Expr | None = None
    strides: tuple[Expr, ...] | None = None
    align: int = 256
    distinct: bool = False
    sorted: bool = False


@frozen
class Pointer:
    """The address of a tensor's element `offset`."""

    tensor: str
    offset: Expr | None = None


@frozen
class ByValue:
    """The one element of a scalar tensor."""

    tensor: str


@frozen
class Scalar:
    """The value of an expression over the sizes, rounded to `dtype`."""

    value: Expr
    dtype: DType


@frozen
class Constant:
    """An argument that was compiled into the kernel."""

    value: bool | int | float | str | None


Field = Pointer | ByValue | Scalar
Argument = tuple[tuple[int, Field], ...]  # by byte offset: one field at 0, unless the parameter is a structure


@frozen
class Launch:
    kernel: Kernel
    grid: tuple[Expr, Expr, Expr]
    block: tuple[Expr, Expr, Expr]
    arguments: tuple[Argument, ...]  # one for each parameter
    shared_bytes: Expr
    span: Span
    cluster: tuple[int, int, int] = (1, 1, 1)
    cooperative: bool = False
    dependent: bool = False
    globals: Mapping[str, str] = field(factory=dict)
    call: tuple[Field | Constant, ...] | None = None  # its arguments in Python, if it was launched from there


@frozen
class Assignment:
    """Tensors take the values of expressions, in which `Given` reads what the steps before left."""

    values: Mapping[str, Tensor]
    span: Span


Step = Launch | Assignment


@frozen
class Contract:
    """`other` is the reference's launches or the spec's one assignment. Without it, the claim is safety alone."""

    path: str
    sizes: Mapping[str, Sequence[int]]  # a `range`, or the values listed
    tensors: Mapping[str, Declaration]
    steps: tuple[Step, ...]
    other: tuple[Step, ...] = ()
    assume: tuple[Expr, ...] = ()
    requires: tuple[Tensor, ...] = ()
    semantics: Semantics = Semantics.REAL
    device: str | None = None
    atol: float = 0.0
    rtol: float = 0.0
    float_overflow: bool = False
    narrowest: DType | None = None
    granted: tuple[str, ...] = ()  # what its frontend took for granted
    parameters: tuple[str, ...] | None = None  # the tensors and sizes that a Python function is called with
