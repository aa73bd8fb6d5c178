"""Mutate the corpus's PROVED kernels, and hold each verdict against what the interpreter computes.

A mutant differs if, on one of a few random inputs, it faults or its outputs are far from the original's. One that
differs must not be PROVED. The interpreter shares the prover's frontend, so this cannot show a misread instruction.
"""

from __future__ import annotations

import argparse
import csv
import random
import re
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from equikern.engine.interpret import interpret
from equikern.engine.options import Options
from equikern.engine.outcome import Kind
from equikern.engine.verify import verify
from equikern.frontends.contracts import load
from equikern.ir.contract import Contract, Launch
from equikern.ir.source import InputError, Stuck

CORPUS = Path(__file__).parents[1] / "tests" / "corpus"
SEEDS = 3
INSTRUCTION = re.compile(r"\s*(@!?%\w+\s+)?[a-z][\w.:]*\s[^;]*;")
SWAPS = [("add.", "sub."), ("mul.f", "add.f"), ("max.", "min."), ("and.", "or."), ("or.", "xor."), ("shl.b", "shr.u")]
SWAPS += [(".lt.", ".le."), (".ge.", ".gt."), (".gt.", ".ge."), (".eq.", ".ne."), (".bfly.", ".down."), ("@%", "@!%")]


def edits(line: str) -> Iterator[tuple[str, str]]:
    """Each kind of mutation that applies to an instruction, with the line that it makes."""
    for old, new in SWAPS:
        if old in line:
            yield "operator", line.replace(old, new, 1)
    if found := re.search(r"(?<=[ +])-?\d+(?=[\],;])", line):
        for value in {int(found[0]) + 1, int(found[0]) + 4, int(found[0]) // 2} - {int(found[0])}:
            yield "integer", f"{line[: found.start()]}{value}{line[found.end() :]}"
    if found := re.search(r"(?<=0f)[0-9A-F]{8}", line):
        yield "float", f"{line[: found.start()]}{int(found[0], 16) ^ 1 << 21:08X}{line[found.end() :]}"
    if found := re.search(r"(%\w+), (%\w+);", line):
        yield "operand", line.replace(found[0], f"{found[1]}, {found[1]};")
    if re.match(r"\s*(bar|barrier|cp\.async\.wait|st\.)", line):
        yield "dropped", ""
    if re.match(r"\s*@", line):
        yield "predicate", re.sub(r"@!?%\w+", "", line)


def proved_contracts(folders: list[str]) -> Iterator[tuple[Path, list[str]]]:
    """Those with one launch of PTX at fixed sizes, each with the lines of its kernel."""
    for folder in folders:
        with (CORPUS / folder / "expected.tsv").open() as table:
            names = [row["contract"] for row in csv.DictReader(table, delimiter="\t") if row["kind"] == "PROVED"]
        for path in (CORPUS / folder / name for name in names):
            contract = load(path)
            first, *rest = contract.steps
            fixed = all(len(values) == 1 for values in contract.sizes.values())
            if isinstance(first, Launch) and not rest and fixed and first.kernel.span.file.endswith(".ptx"):
                yield path, Path(first.kernel.span.file).read_text().splitlines()


def _interrupt(*_: object) -> NoReturn:
    raise TimeoutError


def differs(mutant: Contract, expected: list[dict[str, Any]]) -> bool:
    signal.signal(signal.SIGALRM, _interrupt)
    signal.alarm(10)
    try:
        for seed, outputs in enumerate(expected):
            for name, array in interpret(mutant, seed, {}).items():
                scale = np.nanmax(np.abs(outputs[name].astype(float)), initial=0)
                if not np.allclose(array, outputs[name], rtol=0, atol=scale / 100, equal_nan=True):
                    return True
    except (Stuck, TimeoutError):
        return True
    finally:
        signal.alarm(0)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=["basic", "ml", "triton"])
    parser.add_argument("--each", type=int, default=50, help="mutants of each kernel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=20)
    arguments = parser.parse_args()
    rng, tally = random.Random(arguments.seed), Counter[str]()
    for path, lines in proved_contracts(arguments.folders):
        expected = [interpret(load(path), seed, {}) for seed in range(SEEDS)]
        options = [(n, *edit) for n, line in enumerate(lines) if INSTRUCTION.match(line) for edit in edits(line)]
        for number, kind, line in rng.sample(options, min(arguments.each, len(options))):
            try:
                mutant = load(path, kernel="\n".join([*lines[:number], line, *lines[number + 1 :]]))
            except InputError:
                continue
            outcome = verify(mutant, Options(timeout=arguments.timeout))
            verdict = "FALSE PROOF" if outcome.kind is Kind.PROVED and differs(mutant, expected) else outcome.kind.value
            tally[verdict] += 1
            if verdict in ("FALSE PROOF", "UNKNOWN"):
                print(f"{verdict} {path.parent.name}/{path.stem}:{number + 1} {kind} {line.strip()} | {outcome.detail}")
    print(f"{tally.total()} mutants: {', '.join(f'{count} {verdict}' for verdict, count in tally.most_common())}")
    return int("FALSE PROOF" in tally)


if __name__ == "__main__":
    sys.exit(main())
