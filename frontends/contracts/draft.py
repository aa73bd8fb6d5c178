"""A contract to start from, guessed from how a kernel uses its parameters."""

from __future__ import annotations

import json
import keyword
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import define, field

from equikern.frontends.kernels import find_kernel, plain_name
from equikern.ir.ops import Op, Space
from equikern.ir.program import Instruction, Kernel, Module, Operand, Parameter, Register
from equikern.ir.source import InputError
from equikern.ir.types import DTYPES, Type

_MOVES = (Op.COPY, Op.SELECT, Op.EXTRACT, Op.CONCAT, Op.PERMUTE)
_READS = (Op.LOAD, Op.LOAD_TILE, Op.ATOMIC, Op.COPY_ASYNC)
_WRITES = (Op.STORE, Op.STORE_TILE, Op.ATOMIC)
_COMPUTING = (Op.ADD, Op.SUB, Op.MUL, Op.SHL, Op.EXTEND, Op.LT, Op.POPCOUNT, Op.MATMUL)


@define
class _Use:
    """What a kernel does with a parameter, or with what it points to."""

    read: bool = False
    written: bool = False
    types: list[Type] = field(factory=list)  # as which its bits are computed with


def _reach(starts: Iterable[Operand], edges: Mapping[Operand, Sequence[Operand]]) -> set[Operand]:
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(edges.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


class _Flow:
    """Where values go, regardless of the order of instructions. That is enough for a guess."""

    def __init__(self, kernel: Kernel) -> None:
        self.code = [instruction for block in kernel.blocks for instruction in block.instructions]
        self._derived: dict[Operand, list[Operand]] = defaultdict(list)
        self._moved: dict[Operand, list[Operand]] = defaultdict(list)
        self._types: dict[Operand, list[Type]] = defaultdict(list)
        for instruction in self.code:
            self._note(instruction)

    def _note(self, instruction: Instruction) -> None:
        operation, results = instruction.operation, instruction.results
        operands = [each for each in instruction.operands if isinstance(each, Register) and each.type.bits > 1]
        for operand in operands:
            if operation.op.is_pure and operand.type.bits == 64:
                self._derived[operand] += results
            if operation.op in _MOVES and (operation.op is not Op.PERMUTE or operand is operands[0]):
                self._moved[operand] += results
                self._moved[results[0]].append(operand)
        if operation.type and (operation.op.is_float or operation.op in _COMPUTING):
            for operand in operands:
                self._types[operand].append(operation.source or operation.type)
            self._types[results[0]].append(operation.type)

    def _computed_as(self, registers: Iterable[Operand]) -> list[Type]:
        return [type for register in _reach(registers, self._moved) for type in self._types.get(register, ())]

    def use(self, name: str) -> _Use:
        reads = (each for each in self.code if each.operation.op is Op.PARAM and each.operation.data == name)
        own = [result for instruction in reads for result in instruction.results]
        addresses, use = _reach(own, self._derived), _Use()
        for instruction in self.code:
            operation, operands = instruction.operation, instruction.operands
            if operation.op in (*_READS, *_WRITES) and operands[operation.op is Op.COPY_ASYNC] in addresses:
                use.read |= operation.op in _READS
                use.written |= operation.op in _WRITES
                data = (*instruction.results, *operands[2:]) if operation.op is not Op.COPY_ASYNC else ()
                moved = [each for each in data if isinstance(each, Register)]
                use.types += self._computed_as(moved) or self._plausible(operation.type)
        return use if use.read or use.written else _Use(types=self._computed_as(own))

    def _plausible(self, accessed: Type | None) -> list[Type]:
        """For data that is only moved, through shared memory say: the kernel's floats that fit the access."""
        if accessed and accessed.is_float:
            return [accessed]
        bits = accessed.bits if accessed else 64
        floats = {type for types in self._types.values() for type in types if type.is_float and type.bits <= bits}
        return list(floats) or ([accessed] if accessed and bits != 32 else [])


def _dtype(types: Sequence[Type], default: str) -> str:
    """The narrowest float that the bits are used as, or else the narrowest integer."""
    named = [type for type in types if type.name in DTYPES]
    return min(named, key=lambda type: (not type.is_float, type.bits, type.name)).name if named else default


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


@define
class _Draft:
    sizes: dict[str, int] = field(factory=dict)
    tensors: dict[str, str] = field(factory=dict)
    outputs: list[str] = field(factory=list)

    def argument(self, parameter: Parameter, use: _Use, extent: int) -> str:
        points = parameter.pointer is not False and (parameter.pointer or use.read or use.written)
        dtype = _dtype([parameter.type] if parameter.type and not points else use.types, "f32" if points else "i32")
        if points:
            role = "in" if not use.written else "inout" if use.read else "out"
            name = self._name(parameter, "y" if use.written else "x")
            self.tensors[name] = f'dtype = "{dtype}", shape = [{extent}]' + f', role = "{role}"' * use.written
            self.outputs += [name] * use.written
        elif f"i{8 * parameter.size}" not in DTYPES:
            width = 4 if parameter.size % 4 == 0 else 1
            return f"{{ struct = [{', '.join([f'{{ i{8 * width} = 0 }}'] * (parameter.size // width))}] }}"
        elif DTYPES[dtype].type.is_float and DTYPES[dtype].size == parameter.size:
            self.tensors[name := self._name(parameter, "a")] = f'dtype = "{dtype}", shape = []'
        else:
            self.sizes[name := self._name(parameter, "n")] = extent if parameter.size > 1 else 1
        return _quoted(name)

    def _name(self, parameter: Parameter, stem: str) -> str:
        """The parameter's own name, unless a compiler made that up."""
        own, taken = parameter.name.lstrip("%").removesuffix(".coerce"), {*self.sizes, *self.tensors, "null"}
        usable = re.fullmatch(r"(?!.*param_?\d|arg\d)[A-Za-z]\w*", own, re.ASCII) and not keyword.iskeyword(own)
        names = [own] * bool(usable) + [stem] + [f"{stem}{n}" for n in range(2, len(taken) + 2)]
        return next(name for name in names if name not in taken)


def draft(module: Module, entry: str | None, file: str, defines: Mapping[str, str]) -> str:
    """The text of a contract for the kernel, which it finds at `file`."""
    kernel = find_kernel(module, entry)
    block = list(kernel.block_dim or [min(kernel.max_threads, 256)])
    flow, found = _Flow(kernel), _Draft()
    needed = [parameter for parameter in kernel.parameters if not parameter.optional]
    arguments = [found.argument(parameter, flow.use(parameter.name), block[0]) for parameter in needed]
    launch = {
        "file": _quoted(file),
        "entry": _quoted(_shortest_name(module, kernel)),
        "grid": str(list(kernel.cluster or [1])),
        "block": str(block[:1] if block[1:] == [1, 1] else block),
        "args": f"[{', '.join(arguments)}]",
    }
    if any(variable.space is Space.SHARED and variable.size is None for variable in kernel.variables):
        launch["shared_bytes"] = "0                # the kernel declares dynamic shared memory"
    if defines:
        launch["defines"] = f"{{ {', '.join(f'{_quoted(k)} = {_quoted(v)}' for k, v in defines.items())} }}"
    return "\n".join(_lines(found, launch)) + "\n"


def _shortest_name(module: Module, kernel: Kernel) -> str:
    try:
        return plain_name(find_kernel(module, plain_name(kernel.name)).name)
    except InputError:
        return kernel.name


def _lines(found: _Draft, launch: Mapping[str, str]) -> Iterator[str]:
    yield "# Types and roles are read off the kernel's code. Check them, and set the sizes, shapes, grid and block."
    yield "\n[sizes]                         # a number, a list, or { min = 1, max = 4096 }"
    yield from (f"{name} = {value}" for name, value in found.sizes.items())
    yield "\n[tensors]"
    yield from (f"{name} = {{ {keys} }}" for name, keys in found.tensors.items())
    yield "\n[kernel]"
    yield from (f"{key} = {value}" for key, value in launch.items())
    yield "\n# Without a spec, only safety is verified.\n# [spec]"
    yield from (f'# {name} = "..."' for name in found.outputs)
