"""The IR as text, one item to a line. `parse_module` reads back exactly what `print_module` writes.

equikern-ir 1 "add.ptx"

kernel add at 9
  parameter x size=8 type=i64

block entry
  %f1:f32 = load type=f32 space=global align=4 (%rd1:i64, 0:i64) if %p1:i1 at 21 from "add.cu":4:7
  exit () at 22

A field that has its default is left out. Tiles and layouts are listed once, at the top, and named `@0`, `@1`, ...
"""

from __future__ import annotations

import enum
import functools
import json
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

import attrs

from equikern.ir.ops import Flag, Layout, Op, Operation, Order, Rounding, Scope, Space, Tile
from equikern.ir.program import Block, Immediate, Instruction, Kernel, Module, Operand, Parameter, Register, Variable
from equikern.ir.source import InputError, Span
from equikern.ir.types import TYPES, Type
from equikern.ir.validate import validate

VERSION = 1

_BARE = re.compile(r"[%#a-zA-Z_$][\w%#$.+]*", re.ASCII)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\[[\w\[\],-]*\]|[=:(),]|[^\s=:(),"]+|"')
_TABLES = {"tile": Tile, "layout": Layout}
_MEMBERS = {"parameter": Parameter, "variable": Variable}
_WRITTEN_APART = ("name", "op", "parameters", "variables", "blocks", "span", "code")


def _member(kind: type[enum.Enum]) -> Callable[[str], Any]:
    return lambda word: kind[word.upper()]


# How to read the fields that are not JSON.
_READERS: dict[str, Callable[[str], Any]] = {
    "type": TYPES.__getitem__,
    "source": TYPES.__getitem__,
    "flags": lambda word: functools.reduce(operator.or_, map(_member(Flag), word.split("|"))),
    "rounding": _member(Rounding),
    "space": _member(Space),
    "order": _member(Order),
    "scope": _member(Scope),
    "initial": lambda word: bytes.fromhex(word.removeprefix("0x")),
}


def print_module(module: Module) -> str:
    printer = _Printer(module.file)
    kernels = [line for kernel in module.kernels for line in printer.kernel(kernel)]
    tables = [f"{type(table).__name__.lower()} {name}{printer.fields(table)}" for table, name in printer.tables.items()]
    return "\n".join([f"equikern-ir {VERSION} {json.dumps(module.file)}", *tables, *kernels, ""])


def _name(name: str) -> str:
    return name if _BARE.fullmatch(name) else json.dumps(name)


def _operand(operand: Operand) -> str:
    if isinstance(operand, Register):
        return f"{_name(operand.name)}:{operand.type}"
    return f"{hex(operand.bits) if operand.bits >> 12 else operand.bits}:{operand.type}"


class _Printer:
    def __init__(self, file: str) -> None:
        self.file = file
        self.tables: dict[Tile | Layout, str] = {}

    def kernel(self, kernel: Kernel) -> Iterator[str]:
        yield f"\nkernel {_name(kernel.name)}{self.fields(kernel)} at {self.span(kernel.span)}"
        members: tuple[Parameter | Variable, ...] = (*kernel.parameters, *kernel.variables)
        for member in members:
            yield f"  {type(member).__name__.lower()} {_name(member.name)}{self.fields(member)}"
        for block in kernel.blocks:
            targets = f" to {', '.join(map(_name, block.targets))}" if block.targets else ""
            yield f"\nblock {_name(block.label)}{targets}"
            yield from map(self.instruction, block.instructions)

    def instruction(self, instruction: Instruction) -> str:
        operation = instruction.operation
        results = f"{', '.join(map(_operand, instruction.results))} = " if instruction.results else ""
        operands = ", ".join(map(_operand, instruction.operands))
        predicate = f" if {_operand(instruction.predicate)}" if instruction.predicate else ""
        place = self.span(instruction.span)
        return f"  {results}{operation.op.name.lower()}{self.fields(operation)} ({operands}){predicate} at {place}"

    def span(self, span: Span) -> str:
        file = f"{json.dumps(span.file)}:" if span.file != self.file else ""
        column = f":{span.column}" if span.column else ""
        return f"{file}{span.line}{column}" + (f" from {self.span(span.origin)}" if span.origin else "")

    def fields(self, item: Any) -> str:
        return "".join(
            f" {field.name}={self.value(value)}"
            for field in attrs.fields(type(item))
            if field.name not in _WRITTEN_APART and (value := getattr(item, field.name)) != field.default
        )

    def value(self, value: object) -> str:
        match value:
            case Tile() | Layout():
                return self.tables.setdefault(value, f"@{len(self.tables)}")
            case enum.Enum():
                return value.name.lower()
            case Type():
                return value.name
            case bytes():
                return f"0x{value.hex()}"
        return json.dumps(value, separators=(",", ":"))


def parse_module(text: str, file: str) -> Module:
    """`file` is where the text itself came from, for messages."""
    parser = _Parser()
    for number, line in enumerate(text.split("\n"), 1):
        try:
            parser.line(line)
        except (LookupError, ValueError, TypeError, RecursionError) as error:
            raise InputError(f"cannot read this line of IR ({error})", Span(file, number)) from None
    if parser.file is None:
        raise InputError("the file is empty", Span(file, 0))
    return validate(Module(parser.file, tuple(draft.kernel() for draft in parser.drafts)))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@attrs.define
class _Draft:
    header: Kernel
    members: list[Parameter | Variable] = attrs.field(factory=list)
    blocks: list[tuple[str, list[Instruction], tuple[str, ...]]] = attrs.field(factory=list)

    def kernel(self) -> Kernel:
        return attrs.evolve(
            self.header,
            parameters=tuple(member for member in self.members if isinstance(member, Parameter)),
            variables=tuple(member for member in self.members if isinstance(member, Variable)),
            blocks=tuple(Block(label, tuple(body), targets) for label, body, targets in self.blocks),
        )


class _Parser:
    def __init__(self) -> None:
        self.file: str | None = None
        self.tables: dict[str, Tile | Layout] = {}
        self.drafts: list[_Draft] = []
        self.tokens: list[str] = []  # the rest of the line, last first

    def line(self, line: str) -> None:
        self.tokens = _TOKEN.findall(line)[::-1]
        if not self.tokens:
            return
        keyword = "" if self.peek(1) == ":" else self.peek()
        if self.file is None:
            self.expect("equikern-ir")
            self.expect(str(VERSION))
            self.file = self.name()
        elif keyword in _TABLES:
            kind, name = _TABLES[self.tokens.pop()], self.tokens.pop()
            self.tables[name] = kind(**self.fields())
        elif keyword in _MEMBERS:
            self.drafts[-1].members.append(_MEMBERS[self.tokens.pop()](self.name(), **self.fields()))
        elif keyword == "kernel" and self.accept(keyword):
            name, fields = self.name(), self.fields()
            self.drafts.append(_Draft(Kernel(name, (), (), (), self.span("at"), **fields)))
        elif keyword == "block" and self.accept(keyword):
            self.drafts[-1].blocks.append((self.name(), [], self.listed(self.name) if self.accept("to") else ()))
        else:
            self.drafts[-1].blocks[-1][1].append(self.instruction())
        if self.tokens:
            raise ValueError(f"{self.peek()!r} is left over")

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected {token!r}")

    def listed(self, item: Callable[[], Any]) -> tuple[Any, ...]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return tuple(items)

    def name(self) -> str:
        token = self.tokens.pop()
        return str(json.loads(token)) if token[0] == '"' else token

    def type(self) -> Type:
        self.expect(":")
        return TYPES[self.tokens.pop()]

    def register(self) -> Register:
        return Register(self.name(), self.type())

    def operand(self) -> Operand:
        return Immediate(int(self.tokens.pop(), 0), self.type()) if self.peek()[:1].isdigit() else self.register()

    def instruction(self) -> Instruction:
        results = self.listed(self.register) if self.peek(1) == ":" else ()
        if results:
            self.expect("=")
        operation = Operation(Op[self.tokens.pop().upper()], **self.fields())
        self.expect("(")
        operands = self.listed(self.operand) if self.peek() != ")" else ()
        self.expect(")")
        predicate = self.register() if self.accept("if") else None
        return Instruction(operation, results, operands, self.span("at"), predicate)

    def span(self, keyword: str) -> Span:
        self.expect(keyword)
        file = self.file or ""
        if self.peek()[:1] == '"':
            file = self.name()
            self.expect(":")
        line, column = int(self.tokens.pop()), int(self.tokens.pop()) if self.accept(":") else 0
        return Span(file, line, column, self.span("from") if self.peek() == "from" else None)

    def fields(self) -> dict[str, Any]:
        fields = {}
        while self.peek(1) == "=":
            name, _, word = (self.tokens.pop() for _ in range(3))
            if name in _READERS:
                fields[name] = _READERS[name](word)
            elif name == "data" and (word[0] == "@" or word[0].isalpha()):
                fields[name] = self.tables[word] if word[0] == "@" else Op[word.upper()]
            else:
                fields[name] = _frozen(json.loads(word))
        return fields
