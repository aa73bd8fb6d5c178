"""Text to syntax."""

from __future__ import annotations

import functools
import re
from typing import Any

import attrs
from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from equikern.frontends.amdgpu import syntax
from equikern.frontends.amdgpu.syntax import Instruction, Type, Typed
from equikern.ir.source import InputError, Span

Words = tuple[str, ...]


def parse(text: str, file: str) -> syntax.Module:
    try:
        module: Any = _parser().parse(text + "\n")
    except UnexpectedInput as error:
        lines = text.split("\n")
        line = error.line if 0 < error.line <= len(lines) else len(lines)
        rest = lines[line - 1][max(error.column - 1, 0) :].split()
        found = f"`{rest[0][:40]}`" if rest else "end of line"
        raise InputError(f"unexpected {found} in LLVM IR", Span(file, line, max(error.column, 0))) from None
    except ValueError as error:  # a number with thousands of digits
        raise InputError(f"cannot read the LLVM IR: {error}", Span(file, 0)) from None
    assert isinstance(module, syntax.Module)
    return module


def parse_type(text: str) -> Type:
    """The type in an attribute such as `byref(%struct.Params)`, which the grammar takes as one word."""
    try:
        return parse(f"%t = type {text}", "").types["%t"]
    except (InputError, KeyError):
        raise syntax.Malformed(f"`{text}` is not a type") from None


@functools.cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", transformer=_Syntax(), cache=True)


def _typed(type: Type, value: Any, words: Words = ()) -> Typed:
    return Typed(type, str(value) if isinstance(value, Token) else value, words)


def _pointer(text: str) -> syntax.Pointer:
    return syntax.Pointer(int(re.sub(r"\D", "", text) or 0))


def _instruction(
    opcode: Token, words: Words, operands: Any, type: Type = syntax.VOID, names: Words = ()
) -> Instruction:
    return Instruction(opcode.split()[-1], words, tuple(operands), type, names, line=opcode.line or 0)


@v_args(inline=True)
class _Syntax(Transformer[Token, syntax.Module]):
    """A method for each rule of the grammar."""

    def start(self, *entities: Any) -> syntax.Module:
        def lines(kind: str) -> list[str]:
            return [str(entity) for entity in entities if isinstance(entity, Token) and entity.type == kind]

        def table(kind: str) -> dict[str, str]:
            parts = (line.partition("=") for line in lines(kind))
            return {name.split()[-1]: text.strip() for name, _, text in parts}

        return syntax.Module(
            header="\n".join(line for line in lines("HEADER") if not line.startswith("declare")),
            types=dict(entity for entity in entities if isinstance(entity, tuple)),
            variables={entity.name: entity for entity in entities if isinstance(entity, syntax.Variable)},
            functions={entity.name: entity for entity in entities if isinstance(entity, syntax.Function)},
            attributes=table("ATTRIBUTES"),
            metadata=table("METADATA"),
        )

    def named_type(self, name: Token, type: Type = syntax.VOID) -> tuple[str, Type]:
        return str(name), type

    def variable(self, name: Token, words: Words, storage: Token, type: Type, value: Any, tail: Any) -> syntax.Variable:
        initial = None if value is None else _typed(type, value)
        return syntax.Variable(str(name), words, type, initial, storage == "constant", str(tail or ""))

    def function(
        self, define: Token, words: Words, _: Type, name: Token, parameters: list[Typed], tail: Token, *body: Any
    ) -> syntax.Function:
        # What has no name takes the next number: first the parameters, then the entry block.
        count, named = 0, []
        for parameter in parameters:
            label = str(parameter.value or f"%{count}")
            count = int(label[1:]) + 1 if label[1:].isdecimal() else count
            named.append(attrs.evolve(parameter, value=label))
        blocks: dict[str, list[Instruction]] = {}
        current: list[Instruction] = []
        for item in body:
            if isinstance(item, Token):
                current = blocks.setdefault("%" + item[:-1], [])
                continue
            if not blocks:
                blocks[f"%{count}"] = current
            current.append(item)
        frozen = {label: tuple(block) for label, block in blocks.items()}
        return syntax.Function(str(name), words, tuple(named), frozen, str(tail), define.line or 0)

    def parameters(self, *parameters: Typed | None) -> list[Typed]:
        return [parameter for parameter in parameters if parameter]

    def parameter(self, type: Type, words: Words, name: Token | None) -> Typed:
        return Typed(type, str(name or ""), words)

    def skip(self) -> None:
        return None

    def statement(self, result: Token | None, it: Instruction, tail: Token | None) -> Instruction:
        name = str(result) if result else None
        return Instruction(it.opcode, it.words, it.operands, it.type, it.names, name, str(tail or ""), it.line)

    def binary(self, opcode: Token, words: Words, left: Typed, right: Any) -> Instruction:
        return _instruction(opcode, words, (left, _typed(left.type, right)))

    def cast(self, opcode: Token, words: Words, operand: Typed, type: Type) -> Instruction:
        return _instruction(opcode, words, (operand,), type)

    def type_first(self, opcode: Token, words: Words, type: Type, *rest: Any) -> Instruction:
        return _instruction(opcode, words + rest[-1], rest[:-1], type)

    def phi(self, opcode: Token, words: Words, type: Type, *incoming: tuple[Any, str]) -> Instruction:
        values = (_typed(type, value) for value, _ in incoming)
        return _instruction(opcode, words, values, type, tuple(label for _, label in incoming))

    def incoming(self, value: Any, label: Token) -> tuple[Any, str]:
        return value, str(label)

    def switch(self, opcode: Token, *operands: Typed) -> Instruction:
        return _instruction(opcode, (), operands)

    def call(
        self, opcode: Token, words: Words, type: Type, _: Any, callee: Token, arguments: Any, after: Words, bundles: Any
    ) -> Instruction:
        return _instruction(opcode, words + after, arguments, type, (str(callee), str(bundles or "")))

    def arguments(self, *arguments: Typed | Token) -> list[Typed]:
        return [argument for argument in arguments if isinstance(argument, Typed)]

    def ret(self, opcode: Token, value: Typed | Type) -> Instruction:
        return _instruction(opcode, (), [value] if isinstance(value, Typed) else [])

    def plain(self, opcode: Token, words: Words, *rest: Any) -> Instruction:
        operands = (item for item in rest if isinstance(item, Typed))
        indices = tuple(str(item) for item in rest if isinstance(item, Token))
        return _instruction(opcode, words + (rest[-1] if rest else ()), operands, names=indices)

    def typed(self, type: Type, words: Words, value: Any) -> Typed:
        return _typed(type, value, words)

    def words(self, *words: Token) -> Words:
        return tuple(map(str, words))

    def scalar(self, name: Token) -> Type:
        return _pointer(name) if name.startswith("ptr") else syntax.Scalar(re.sub(r"^b(?=\d)", "i", name))

    def named(self, name: Token) -> Type:
        return syntax.Named(str(name))

    def typed_pointer(self, _: Type, star: Token) -> Type:
        return _pointer(star)

    def vector(self, count: Token, element: Type) -> Type:
        return syntax.Vector(int(count[:-1]), element)

    def array(self, count: Token, element: Type) -> Type:
        return syntax.Array(int(count[:-1]), element)

    def structure(self, *members: Type) -> Type:
        return syntax.Structure(members)

    def packed(self, *members: Type) -> Type:
        return syntax.Structure(members, packed=True)

    def aggregate(self, *elements: Typed) -> tuple[Typed, ...]:
        return elements

    def splat(self, element: Typed) -> syntax.Splat:
        return syntax.Splat(element)

    def constant_cast(self, opcode: Token, operand: Typed, type: Type) -> Instruction:
        return _instruction(opcode, (), (operand,), type)

    def constant_binary(self, opcode: Token, words: Words, *operands: Typed) -> Instruction:
        return _instruction(opcode, words, operands)

    def constant_address(self, opcode: Token, words: Words, type: Type, *operands: Typed) -> Instruction:
        return _instruction(opcode, words, operands, type)
