"""A damaged file is read or refused, without a traceback or a hang. FUZZ_SECONDS=600 runs each parser for that long."""

import itertools
import os
import random
import re
import time
from pathlib import Path

import pytest

from equikern.alarm import Expired, alarm
from equikern.frontends import contracts, kernels
from equikern.ir.source import InputError, Stuck
from equikern.lemmas import pack

ROOT = Path(__file__).parents[1]
SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
TOKEN = re.compile(r"\s+|\w+|.", re.DOTALL)
ODDITIES = [
    "0",
    "-1",
    "9" * 30,
    "9" * 5000,
    "1e999",
    "0x",
    "nan",
    "()",
    "[]",
    "{}",
    '"',
    "\\",
    "é",
    "²",
    "\x1b",
    "(" * 300,
]


def contract(path):
    """With one small kernel in place of each, so that the time goes to the contract and its spec."""
    text = re.sub(r"(?ms)^\[+(kernel|reference)\]+.*?(?=^\[|\Z)", "", path.read_text())
    return text + '\n[kernel]\nfile = "k.ptx"\ngrid = [1]\nblock = [1]\nargs = []\n'


PARSERS = {
    "ptx": ("tests/corpus/*/*.ptx", Path.read_text, kernels.load_module),
    "llvm": ("tests/corpus/*/*.ll", Path.read_text, kernels.load_module),
    "spec": ("tests/corpus/*/*.toml", contract, contracts.load),
    "lemma": ("lemmas/packs/*.toml", Path.read_text, pack.read),
}


def damaged(text, other, rng):
    tokens, donors = TOKEN.findall(text), TOKEN.findall(other)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, start = rng.randrange(len(tokens) + 1), rng.randrange(len(donors))
        alike = [token for token in rng.choices(donors, k=40) if token[0].isalnum()]
        new = rng.choice([[], alike[:1], alike[:1], [rng.choice(ODDITIES)], donors[start : start + rng.randint(1, 12)]])
        if rng.random() < 0.7:  # word for word, which often still parses
            at = next((i for i in range(at, len(tokens)) if tokens[i][0].isalnum()), at)
        tokens[at : at + rng.choice([0, 1, 1, 1, 1, 3, 10**6 if rng.random() < 0.1 else 1])] = new
    return "".join(tokens)


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_survives_damage(name, tmp_path):
    pattern, read, parse = PARSERS[name]
    files = [file for file in sorted(ROOT.glob(pattern)) if file.stat().st_size < 20_000]
    seeds, victim = [read(file) for file in files], tmp_path / f"damaged{files[0].suffix}"
    (tmp_path / "k.ptx").write_text(".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }")
    start, answers, crashes = time.process_time(), set(), {}
    for trial in itertools.takewhile(lambda n: n < 150 or time.process_time() - start < SECONDS, itertools.count()):
        rng = random.Random(trial)
        seed = rng.choice(seeds)
        victim.write_text(damaged(seed, rng.choice([seed, rng.choice(seeds)]), rng))
        try:
            with alarm(20):
                parse(victim)
            answers.add("read")
        except (InputError, Stuck):
            answers.add("refused")
        except (Exception, Expired):
            error = pytest.ExceptionInfo.from_current()
            place = f"{error.traceback[-1].path}:{error.traceback[-1].lineno + 1}"
            crashes.setdefault(place, f"{error.exconly()[:100]} on {victim.rename(victim.with_stem(str(trial)))}")
    assert not crashes, "\n".join(f"{place}: {what}" for place, what in crashes.items())
    assert answers == {"read", "refused"}
