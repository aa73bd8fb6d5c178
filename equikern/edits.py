"""Small edits that often mend a kernel. They are guesses on text: only a proof makes one a fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

_ATOM = r"(?:[\w.]+(?:\[[^\[\]]*\])?|\([^()]*\))"
_REGISTER = r"%\w+"


@frozen
class Rule:
    what: str
    mends: str  # the kinds that it is tried for
    pattern: str
    replacement: str


def _bounds(pattern: str, replacement: str, *pairs: tuple[str, str]) -> Iterator[Rule]:
    for old, new in (*pairs, *(pair[::-1] for pair in pairs)):
        yield Rule("move a bound by one", "UNSAFE COUNTEREXAMPLE", pattern.format(old), replacement.format(new))


def _barriers(statement: str, barrier: str) -> Iterator[Rule]:
    yield Rule("add a barrier", "race", rf"^(\s*)({statement})$", rf"\1{barrier}\n\1\2")
    yield Rule("add a barrier", "race", rf"^(\s*)({statement})$", rf"\1\2\n\1{barrier}")


def _round_up(pattern: str, replacement: str) -> Rule:
    return Rule("round a division up", "COUNTEREXAMPLE", pattern, replacement)


def _widen(pattern: str, replacement: str) -> Rule:
    return Rule("widen an index to 64 bits", "OVERFLOW", pattern, replacement)


_COMPARISONS = tuple(_bounds(r"(?<![-<>=]){}(?![<>=])", "{}", ("<=", "<"), (">", ">=")))
_C = (
    _round_up(rf"(?<![\w.])({_ATOM}) ?/ ?({_ATOM})", r"(\1 + \2 - 1) / \2"),
    _widen(r"\b(?:unsigned int|unsigned|int) (\w+) = ", r"long long \1 = (long long)"),
    _widen(r"(?<=[\[+] )(\w[\w.]*) \*|(?<=\[)(\w[\w.]*) \*", r"(long long)\1\2 *"),
    *_barriers(r"[^#/\s].*;\s*(?://.*)?|\}", "__syncthreads();"),
    *_COMPARISONS,
)
_RULES: dict[str, Sequence[Rule]] = {
    ".cu": _C,
    ".hip": _C,
    ".py": (
        _round_up(rf"(?<![\w.])({_ATOM}) ?// ?({_ATOM})", r"(\1 + \2 - 1) // \2"),
        _widen(r"(\bprogram_id\([^()]*\))(?!\.to)", r"\1.to(tl.int64)"),
        _widen(r"(\btl\.arange\([^()]*\))(?!\.to)", r"\1.to(tl.int64)"),
        *_barriers(r".*\btl\.(?:load|store)\(.*\)", "tl.debug_barrier()"),
        *_COMPARISONS,
    ),
    ".ptx": (
        _round_up(
            rf"^(\s*)div(\.[su]\d+)\s+({_REGISTER}), ({_REGISTER}), (\S+);",
            r"\1add\2 \3, \4, \5;\n\1sub\2 \3, \3, 1;\n\1div\2 \3, \3, \5;",
        ),
        *(
            _round_up(
                rf"^(\s*)shr(\.[su]\d+)\s+({_REGISTER}), ({_REGISTER}), {shift};",
                rf"\1add\2 \3, \4, {2**shift - 1};\n\1shr\2 \3, \3, {shift};",
            )
            for shift in range(1, 13)
        ),
        *_barriers(r"(?:@\S+\s+)?(?:ld|st)\.(?!param).*;", "bar.sync 0;"),
        *_bounds(r"\bsetp\.{}\.", "setp.{}.", ("le", "lt"), ("gt", "ge")),
    ),
    ".ll": (
        *_barriers(r".*\b(?:load|store) .*addrspace\(3\).*", "call void @llvm.amdgcn.s.barrier()"),
        *_bounds(r"(\bicmp (?:samesign )?[su]){} ", r"\g<1>{} ", ("le", "lt"), ("gt", "ge")),
    ),
}


@frozen
class Edit:
    rule: Rule
    file: str
    line: int
    old: str
    new: str  # one line or several

    def applied(self, lines: Sequence[str]) -> str:
        return "\n".join([*lines[: self.line - 1], self.new, *lines[self.line :], ""])

    @property
    def difference(self) -> list[str]:
        new = [f"{' ' if line == self.old else '+'} {line}" for line in self.new.split("\n")]
        return new if f"  {self.old}" in new else [f"- {self.old}", *new]


def edits(file: str, lines: Sequence[str], kinds: set[str], near: Sequence[int]) -> list[Edit]:
    """The likeliest first: rules made for one kind of fault, and then by distance from the lines `near` it."""
    rules = [rule for rule in _RULES.get(Path(file).suffix, ()) if kinds & set(rule.mends.split())]
    comment = "#" if file.endswith(".py") else "//"
    found = [
        Edit(rule, file, number, line, line[: match.start()] + match.expand(rule.replacement) + line[match.end() :])
        for number, line in enumerate(lines, 1)
        if len(line) < 400 and not line.lstrip().startswith(("#", "template"))
        for rule in rules
        for match in re.finditer(rule.pattern, line)
        if comment not in line[: match.start()]
    ]

    def rank(edit: Edit) -> tuple[int, int]:
        return len(edit.rule.mends.split()), min((abs(edit.line - line) for line in near), default=0)

    return list({edit.applied(lines): edit for edit in sorted(found, key=rank)}.values())
