"""Size and spec expressions. Python's parser gives the tree, and nothing in it is ever run."""

from __future__ import annotations

import ast
import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial, reduce

from attrs import frozen

from equikern.frontends import tensors
from equikern.frontends.contracts.functions import Value, as_integer, as_operand, as_size, as_tensor, call
from equikern.frontends.tensors import Operand
from equikern.frontends.tensors.promotion import DOUBLE, convert
from equikern.frontends.tensors.subscripts import Subscript
from equikern.frontends.text import suggestion
from equikern.ir.source import InputError
from equikern.ir.tensor import MAX_BITS, Apply, Computed, Element, Expr, Reduce, walk
from equikern.ir.types import TRUTH

MAX_LENGTH = 20_000  # characters
MAX_DEPTH = 200

Names = Mapping[str, Operand | InputError]  # an error says why its name may not be used here

_MODULES = ("np", "numpy", "torch", "math", "F", "tl", "jnp", "scipy")
_CONSTANTS = {"inf": tensors.scalar(math.inf), "pi": Apply("pi", (), DOUBLE)}
_SCALAR_FUNCTIONS = ("cdiv", "min", "max")  # the others are NumPy's, whose results have a type of their own

_FUNCTION_OF = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "shr",
    ast.Eq: "eq", ast.Lt: "lt", ast.LtE: "le", ast.USub: "neg", ast.Invert: "not",
}  # fmt: skip


def _truth(operand: Operand) -> Expr:
    if not isinstance(operand, Expr):
        raise InputError("`and`, `or`, `not`, `if` and chained comparisons take no tensors: use `&`, `|`, `~` or where")
    return convert(operand, TRUTH)


_OPERATORS: dict[type[ast.AST], Callable[..., Operand]] = {
    **{node: partial(tensors.apply, function) for node, function in _FUNCTION_OF.items()},
    ast.Pow: tensors.power,
    ast.MatMult: tensors.matmul,
    ast.Gt: lambda a, b: tensors.apply("lt", b, a),
    ast.GtE: lambda a, b: tensors.apply("le", b, a),
    ast.NotEq: lambda a, b: tensors.apply("not", tensors.apply("eq", a, b)),
    ast.UAdd: lambda a: a,
    ast.Not: lambda a: tensors.apply("not", _truth(a)),
    ast.And: lambda a, b: tensors.apply("and", _truth(a), _truth(b)),
    ast.Or: lambda a, b: tensors.apply("or", _truth(a), _truth(b)),
}


def parse(text: str, names: Names) -> Operand:
    """A spec expression."""
    return _Reader(names, scalars=False).operand(_tree(text))


def parse_scalar(text: str, names: Names) -> Expr:
    """An expression over the sizes: an integer, a truth or a float."""
    result = _Reader(names, scalars=True).operand(_tree(text))
    if not isinstance(result, Expr):
        raise InputError(f"`{text}` is a tensor, where an expression over the sizes is expected")
    return result


def _tree(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression is longer than the limit of {MAX_LENGTH} characters")
    if not text.strip():
        raise InputError("the expression is empty")
    too_deep = InputError(f"an expression is nested more than {MAX_DEPTH} deep")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(line.partition("#")[0] for line in text.splitlines()).strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(f"cannot read `{_excerpt(text)}`: {getattr(error, 'msg', error)}") from None
    except (RecursionError, MemoryError):
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return tree
    raise too_deep


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 80 else text[:77] + "..."


@frozen
class _Reader:
    names: Names
    scalars: bool  # whether functions of Python's scalars give such scalars

    def operand(self, node: ast.expr) -> Operand:
        return as_operand(self.value(node))

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(str() | None as constant):
                return constant
            case ast.Constant(int() | float() as number):
                if isinstance(number, int) and number.bit_length() > MAX_BITS:
                    raise InputError(f"a number has more than {MAX_BITS} bits")
                return tensors.scalar(number)
            case ast.Name(name):
                return self.name(name)
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(self.value, items))
            case ast.UnaryOp(operator, operand):
                return _OPERATORS[type(operator)](self.operand(operand))
            case ast.BinOp(left, operator, right):
                return _OPERATORS[type(operator)](self.operand(left), self.operand(right))
            case ast.BoolOp(operator, operands):
                return reduce(_OPERATORS[type(operator)], map(self.operand, operands))
            case ast.Compare(left, operators, rights) if all(type(each) in _OPERATORS for each in operators):
                sides = [self.operand(side) for side in (left, *rights)]
                links = (_OPERATORS[type(each)](*sides[n : n + 2]) for n, each in enumerate(operators))
                return reduce(_OPERATORS[ast.And], links)
            case ast.IfExp(test, yes, no):
                return self.settled(tensors.where(_truth(self.operand(test)), self.operand(yes), self.operand(no)))
            case ast.Subscript(source, index):
                return self.subscript(self.value(source), index)
            case ast.Attribute():
                return self.attribute(node)
            case ast.Call(ast.Name() | ast.Attribute() as function) if all(each.arg for each in node.keywords):
                return self.call(function, node)
        raise InputError(f"`{_excerpt(ast.unparse(node))}` is not part of the spec language")

    def name(self, name: str) -> Operand:
        found = self.names.get(name, _CONSTANTS.get(name))
        if found is None:
            usable = [known for known, value in self.names.items() if not isinstance(value, InputError)]
            raise InputError(f"`{name}` is not defined{suggestion(name, [*usable, *_CONSTANTS])}")
        if isinstance(found, InputError):
            raise found
        return found

    def is_module(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in _MODULES and node.id not in self.names

    def attribute(self, node: ast.Attribute) -> Value:
        if self.is_module(node.value):
            # What is neither a constant nor newaxis may be a type, such as np.float16.
            return None if node.attr == "newaxis" else _CONSTANTS.get(node.attr, node.attr)
        source = as_tensor(self.value(node.value))
        if node.attr not in ("T", "shape"):
            raise InputError(f"a tensor has `.T` and `.shape`, but no `.{node.attr}`")
        return tensors.transpose(source) if node.attr == "T" else source.shape

    def call(self, function: ast.Name | ast.Attribute, node: ast.Call) -> Operand:
        name = function.id if isinstance(function, ast.Name) else function.attr
        arguments = [self.value(argument) for argument in node.args]
        if isinstance(function, ast.Attribute) and not self.is_module(function.value):
            spread = name in ("reshape", "transpose") and len(arguments) > 1  # x.reshape(a, b)
            arguments = [self.value(function.value), *([tuple(arguments)] if spread else arguments)]
            name = "cast" if name == "astype" else name
        if name == "float" and arguments in (["inf"], ["-inf"]):
            return tensors.scalar(math.inf if arguments == ["inf"] else -math.inf)
        result = call(name, arguments, {each.arg or "": self.value(each.value) for each in node.keywords})
        return self.settled(result if name in _SCALAR_FUNCTIONS else tensors.tensor(result))

    def settled(self, result: Operand) -> Operand:
        """In an expression over the sizes, a tensor with no axes is a plain number again."""
        if self.scalars and isinstance(result, Computed) and not result.shape:  # noqa: SIM102
            if not any(isinstance(part, Element | Reduce) for part in walk([result.body], deep=False)):
                return result.body
        return result

    def subscript(self, source: Value, index: ast.expr) -> Value:
        if isinstance(source, tuple):
            position = as_integer(self.value(index))
            if not -len(source) <= position < len(source):
                raise InputError(f"the index {position} is outside a list of {len(source)}")
            return source[position]
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        return tensors.subscript(as_tensor(source), [self.part(part) for part in parts])

    def part(self, node: ast.expr) -> Subscript:
        if isinstance(node, ast.Slice):
            ends = (None if end is None else self.value(end) for end in (node.lower, node.upper, node.step))
            return tensors.Slice(*(None if end is None else as_size(end) for end in ends))
        if isinstance(node, ast.Constant) and node.value is Ellipsis:
            return ...
        value = self.value(node)
        return None if value is None else as_operand(value)
