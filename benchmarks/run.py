"""Measure the rows of cases.toml, and print them as Markdown tables. A figure that misses its target is marked.

python benchmarks/run.py [--only REGEX] [--repeat N] [TABLE...]
"""

from __future__ import annotations

import argparse
import compileall
import csv
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does

import baseline
import psutil

import equikern as ek
from equikern.engine.options import Options
from equikern.engine.verify import verify
from equikern.frontends.contracts import load

CORPUS = Path(__file__).resolve().parents[1] / "tests/corpus"
Row = Mapping[str, Any]
Lines = Iterator[dict[str, object]]


def against(value: float, target: float | None, *, least: bool = False) -> str:
    figure = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    if target is None:
        return figure
    return f"{figure} (target {target})" + " **MISSED**" * (value < target if least else value > target)


def expected(folder: str) -> dict[Path, list[str]]:
    rows = csv.DictReader(
        (CORPUS / folder / "expected.tsv").read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    return {CORPUS / folder / row["contract"]: row["kind"].split("|") for row in rows}


def whole_process(path: Path) -> tuple[str, float, float]:
    """The kind, the seconds, and the peak megabytes of the largest process, from an empty state folder."""
    command = [sys.executable, "-m", "equikern", "verify", str(path), "--format", "json", "--no-cache"]
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, env=os.environ | {"EQUIKERN_HOME": home})
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        return json.load(out)["results"][0]["kind"], seconds, usage.ru_maxrss / 1024


def warm(path: Path, sizes: Mapping[str, int], repeat: int) -> tuple[str, float]:
    """From reading the contract to the verdict, with the kernel parsed: the median of the runs after the first."""
    times = []
    for _ in range(repeat + 1):
        start = time.perf_counter()
        outcome = verify(load(path, sizes=sizes), Options(), lambda stage: None)
        times.append(time.perf_counter() - start)
    return outcome.kind.value, statistics.median(times[1:])


def folder(row: Row, repeat: int) -> Lines:
    kinds = expected(row["name"])
    found, seconds, megabytes = zip(*map(whole_process, kinds), strict=True)
    yield {
        "folder": row["name"],
        "right": f"{sum(kind in allowed for kind, allowed in zip(found, kinds.values(), strict=True))} of {len(kinds)}",
        "median s": against(statistics.median(seconds), row.get("median")),
        "slowest s": against(max(seconds), row.get("slowest")),
        "peak MB": against(max(megabytes), row.get("megabytes")),
    }


def case(row: Row, repeat: int) -> Lines:
    path = CORPUS / f"{row['contract']}.toml"
    kinds, seconds, megabytes = zip(*(whole_process(path) for _ in range(repeat)), strict=True)
    yield {
        "contract": row["contract"],
        "verdict": "/".join(sorted(set(kinds))),
        "whole process s": against(statistics.median(seconds), row.get("whole")),
        "warm s": against(warm(path, {}, repeat)[1], row.get("warm")),
        "peak MB": against(max(megabytes), row.get("megabytes")),
    }


def _sizes(value: int | Mapping[str, int]) -> str:
    return str(value) if isinstance(value, int) else f"{value['min']} to {value['max']}"


def growth(row: Row, repeat: int) -> Lines:
    path = CORPUS / f"{row['contract']}.toml"
    kinds, seconds = zip(*(warm(path, {row["size"]: value}, repeat) for value in row["values"]), strict=True)
    yield {
        "contract": row["contract"],
        "verdict": "/".join(sorted(set(kinds))),
        "size": f"{row['size']} = {', '.join(map(_sizes, row['values']))}",
        "warm s": ", ".join(f"{time:.3g}" for time in seconds),
        "last over first": against(seconds[-1] / seconds[0], row["ratio"]),
    }


def beside_baseline(row: Row, repeat: int) -> Lines:
    path = CORPUS / f"{row['contract']}.toml"
    for value in row["values"]:
        kind, seconds = warm(path, {row["size"]: value}, repeat)
        answer, unrolling, solving = baseline.prove(load(path, sizes={row["size"]: value}))
        yield {
            "contract": row["contract"],
            "size": f"{row['size']} = {value}",
            "equikern s": f"{seconds:.3g}, {kind}",
            "unrolling s": f"{unrolling:.3g}",
            "Z3 s": f"{solving:.3g}, {answer}",
        }


def candidates(folders: list[str]) -> Iterator[ek.Candidate]:
    """Right and wrong kernels by turns. Renamed registers make each text distinct, so that no parse is reused."""
    right, wrong = [], []
    for path, kinds in (pair for name in folders for pair in expected(name).items()):
        kernel = tomllib.loads(path.read_text())["kernel"]
        if isinstance(kernel, dict) and kernel["file"].endswith(".ptx"):
            (right if kinds == ["PROVED"] else wrong).append((path, (path.parent / kernel["file"]).read_text()))
    turns = itertools.chain.from_iterable(zip(itertools.cycle(right), itertools.cycle(wrong)))
    for n, (path, text) in enumerate(turns):
        yield ek.Candidate(path, re.sub(r"%rd(?=[\d<])", f"%v{n}_", text), f"{path.stem} {n}")


def throughput(row: Row, repeat: int) -> Lines:
    alone = None
    for jobs in (1, 2):
        stream = itertools.islice(candidates(row["folders"]), row["kernels"])
        start, verdicts, megabytes = time.perf_counter(), Counter[str](), []
        for result in ek.stream(stream, jobs=jobs, cache=False):
            verdicts[result.verdict] += 1
            if verdicts.total() in (row["kernels"] // 4, row["kernels"] - jobs):
                family = [psutil.Process(), *psutil.Process().children()]
                megabytes.append(max(process.memory_info().rss for process in family) >> 20)
        rate = row["kernels"] / (time.perf_counter() - start)
        yield {
            "workers": jobs,
            "results": ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
            "kernels a second": against(rate, row["per_second"] if alone else None, least=True),
            "speed-up": against(rate / alone, row["speed_up"], least=True) if alone else "",
            "largest process MB, at a quarter and at the end": ", ".join(map(str, megabytes)),
        }
        alone = rate


TABLES: dict[str, Callable[[Row, int], Lines]] = {
    "folder": folder,
    "case": case,
    "growth": growth,
    "baseline": beside_baseline,
    "throughput": throughput,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--only", default="", metavar="REGEX", help="of the rows to measure")
    parser.add_argument("--repeat", type=int, default=3, help="runs of which the median is taken")
    arguments = parser.parse_args()
    rows = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())
    for layer in CORPUS.parents[1].glob("*/__init__.py"):
        compileall.compile_dir(layer.parent, quiet=1)  # as an install has it
    with tempfile.TemporaryDirectory() as home:
        os.environ["EQUIKERN_HOME"] = home
        for table in arguments.tables:
            chosen = (row for row in rows[table] if re.search(arguments.only, str(row)))
            for n, line in enumerate(line for row in chosen for line in TABLES[table](row, arguments.repeat)):
                if n == 0:
                    print(f"\n| {' | '.join(line)} |\n|{' --- |' * len(line)}")
                print(f"| {' | '.join(map(str, line.values()))} |", flush=True)


if __name__ == "__main__":
    main()
