"""Matching a launch's arguments with the kernel's parameters."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from equikern.frontends.contracts.declarations import scalar, size
from equikern.frontends.contracts.document import Entry
from equikern.frontends.contracts.functions import parse_dtype
from equikern.frontends.contracts.language import Names
from equikern.frontends.contracts.maps import read_map
from equikern.frontends.kernels import plain_name
from equikern.frontends.tensors.indices import mul
from equikern.frontends.text import suggestion
from equikern.ir import maps
from equikern.ir.contract import Argument, ByValue, Declaration, Field, Pointer, Role, Scalar
from equikern.ir.program import Kernel, Parameter
from equikern.ir.source import InputError
from equikern.ir.tensor import INDEX, Number, dtype_of, show, whole
from equikern.ir.types import DTYPES, DType

MAP_ALIGN = 64
NULL = Scalar(whole(0), DTYPES["u64"])


@frozen
class _Laid:
    """Fields at their offsets, with the size and alignment that C gives them."""

    fields: Argument
    size: int
    align: int


def _round_up(offset: int, align: int) -> int:
    return -(-offset // align) * align


@frozen
class Arguments:
    tensors: Mapping[str, Declaration]
    names: Names

    def read(self, entry: Entry, kernel: Kernel) -> tuple[Argument, ...]:
        given, parameters = entry.items(), kernel.parameters
        needed = max((n + 1 for n, parameter in enumerate(parameters) if not parameter.optional), default=0)
        if not needed <= len(given) <= len(parameters):
            kinds = ", ".join(map(describe, parameters[:needed]))
            takes = f"{needed} argument{'s' * (needed != 1)}{kinds and f' ({kinds})'}"
            raise entry.error(f"{plain_name(kernel.name)} takes {takes}, not {len(given)}")
        return (*map(self._argument, given, parameters), *(((0, NULL),) for _ in parameters[len(given) :]))

    def _argument(self, entry: Entry, parameter: Parameter) -> Argument:
        if parameter.rank is not None:
            return self._view(entry, parameter)
        laid = self._laid(entry, parameter)
        (_, first), *others = laid.fields
        # A structure may be over-aligned, and so padded further than its fields need.
        is_structure = isinstance(entry.value, dict) and "struct" in entry.value
        sizes = [_round_up(laid.size, align) for align in ((1, 8, 16) if is_structure else (1,))]
        if parameter.size not in sizes or not (others or self._suits(first, parameter)):
            found = f"a structure of {laid.size} bytes" if is_structure else self._describe(first)
            found = "a tensor map" if others and not is_structure else found
            raise entry.error(f"the parameter {parameter.name} takes {describe(parameter)}, but this is {found}")
        return laid.fields

    def _view(self, entry: Entry, parameter: Parameter) -> Argument:
        field = self._field(entry, parameter)
        tensor = self.tensors[field.tensor] if isinstance(field, Pointer) else None
        if tensor is None or parameter.rank not in (0, len(tensor.shape)):
            raise entry.error(f"the parameter {parameter.name} takes a tensor of rank {parameter.rank}")
        strides = tensor.strides or [mul(*tensor.shape[axis + 1 :]) for axis in range(len(tensor.shape))]
        numbers = (Scalar(number, INDEX) for number in (*tensor.shape, *strides) if parameter.rank)
        return tuple((8 * place, item) for place, item in enumerate((field, *numbers)))

    def _suits(self, field: Field, parameter: Parameter) -> bool:
        takes_float = parameter.type is not None and parameter.type.is_float
        if isinstance(field, Pointer):
            return parameter.pointer is not False and not takes_float
        if parameter.pointer:
            return isinstance(field, Scalar) and field.value == NULL.value
        given = self._type(field).type
        if parameter.type is None or (given.bits <= 16 and not takes_float):  # narrow floats may travel as integers
            return True
        return given == parameter.type if takes_float else not given.is_float

    def _type(self, field: Field) -> DType:
        if isinstance(field, Pointer):
            return NULL.dtype
        return field.dtype if isinstance(field, Scalar) else self.tensors[field.tensor].dtype

    def _describe(self, field: Field) -> str:
        if isinstance(field, Pointer):
            return f"a pointer to `{field.tensor}`"
        return f"`{field.tensor if isinstance(field, ByValue) else show(field.value)}`, of type {self._type(field)}"

    def _laid(self, entry: Entry, parameter: Parameter | None) -> _Laid:
        if isinstance(entry.value, dict) and "struct" in entry.value:
            return self._structure(entry.table(("struct",))["struct"])
        if isinstance(entry.value, dict) and "tensor_map" in entry.value:
            return _Laid(read_map(entry, self.tensors, self.names), maps.SIZE, MAP_ALIGN)
        field = self._field(entry, parameter)
        return _Laid(((0, field),), self._type(field).size, self._type(field).size)

    def _structure(self, entry: Entry) -> _Laid:
        fields: list[tuple[int, Field]] = []
        end, align = 0, 1
        for item in entry.items():
            member = self._laid(item, None)
            start = _round_up(end, member.align)
            fields += [(start + offset, field) for offset, field in member.fields]
            end, align = start + member.size, max(align, member.align)
        if not fields:
            raise entry.error("a structure needs at least one field")
        return _Laid(tuple(fields), _round_up(end, align), align)

    def _field(self, entry: Entry, parameter: Parameter | None) -> Field:
        if isinstance(entry.value, dict):
            return self._typed(entry)
        word = entry.value.strip() if isinstance(entry.value, str) else ""
        if word == "null":
            return NULL
        if tensor := self.tensors.get(word):
            if not tensor.shape and tensor.role is not Role.IN:
                raise entry.error(f"`{word}` is a scalar, passed by value, so it cannot be written: give it shape [1]")
            return Pointer(word) if tensor.shape else ByValue(word)
        if word.isidentifier() and word not in (*self.names, "inf", "pi", "True", "False"):
            raise entry.error(f"`{word}` is neither a tensor nor a size{suggestion(word, self.names)}")
        value = scalar(entry, self.names)
        if parameter is None:
            raise entry.error(f'a number in a structure needs its type, as in {{ i32 = "{show(value)}" }}')
        if parameter.type and parameter.type.is_float:
            return Scalar(value, DTYPES.get(parameter.type.name, DTYPES["f32"]))
        kind = "f" if dtype_of(value).type.is_float else "i"
        dtype = DTYPES.get(f"{kind}{8 * parameter.size}", DTYPES[f"{kind}32"])
        if kind == "i" and isinstance(value, Number) and dtype.limits[1] < value.value <= dtype.type.mask:
            dtype = DTYPES[f"u{dtype.type.bits}"]
        return Scalar(value, dtype)

    def _typed(self, entry: Entry) -> Scalar:
        if len(keys := entry.table()) != 1:
            raise entry.error('expected one type and its value, as in { f32 = "1 / sqrt(d)" }')
        ((name, value),) = keys.items()
        try:
            dtype = parse_dtype(name)
        except InputError:
            raise entry.error(f"unknown key `{name}`{suggestion(name, [*DTYPES, 'struct', 'tensor_map'], 0)}") from None
        expr = scalar(value, self.names)
        return Scalar(size(value, self.names) if dtype_of(expr).type.is_float > dtype.type.is_float else expr, dtype)


def describe(parameter: Parameter) -> str:
    if parameter.pointer:
        return "a pointer"
    if parameter.type is None:
        return f"{parameter.size} byte{'s' * (parameter.size != 1)}"
    return parameter.type.name + " or a pointer" * (parameter.type.name == "i64" and parameter.pointer is None)
