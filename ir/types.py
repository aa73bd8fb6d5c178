"""Scalar types. Integers have no sign, as in LLVM: operations and tensors say how they read one."""

from __future__ import annotations

from attrs import frozen


@frozen(cache_hash=True, repr=False)
class Type:
    name: str
    bits: int
    exponent_bits: int = 0
    fraction_bits: int = 0

    @property
    def is_float(self) -> bool:
        return self.exponent_bits > 0

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    def __repr__(self) -> str:
        return self.name


_INTEGERS = {bits: Type(f"i{bits}", bits) for bits in range(1, 65)}


def integer(bits: int) -> Type:
    """The integer type of 1 to 64 bits."""
    return _INTEGERS[bits]


BOOL, I8, I16, I32, I64 = (integer(bits) for bits in (1, 8, 16, 32, 64))
F8E4M3 = Type("f8e4m3", 8, 4, 3)  # no infinities, and one NaN of each sign
F8E5M2 = Type("f8e5m2", 8, 5, 2)
F16 = Type("f16", 16, 5, 10)
BF16 = Type("bf16", 16, 8, 7)
TF32 = Type("tf32", 32, 8, 10)  # the upper 19 bits of an f32
F32 = Type("f32", 32, 8, 23)
F64 = Type("f64", 64, 11, 52)

FLOATS = (F8E4M3, F8E5M2, F16, BF16, TF32, F32, F64)
TYPES = {type.name: type for type in (*_INTEGERS.values(), *FLOATS)}


@frozen(cache_hash=True, repr=False)
class DType:
    """The type of a tensor's elements."""

    name: str
    type: Type
    signed: bool = True

    @property
    def size(self) -> int:
        """Bytes per element."""
        return (self.type.bits + 7) // 8

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer type."""
        half = 1 << (self.type.bits - 1)
        return (-half, half - 1) if self.signed else (0, 2 * half - 1)

    def __repr__(self) -> str:
        return self.name


DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(DType(type.name, type) for type in (F64, F32, F16, BF16, F8E4M3, F8E5M2, I8, I16, I32, I64)),
        *(DType(f"u{type.bits}", type, signed=False) for type in (I8, I16, I32, I64)),
    )
}
TRUTH = DType("bool", BOOL, signed=False)
