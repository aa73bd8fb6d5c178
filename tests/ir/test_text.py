from pathlib import Path

import pytest

from equikern.frontends.kernels import load_module
from equikern.ir.source import InputError
from equikern.ir.text import parse_module, print_module

CORPUS = Path(__file__).parents[1] / "corpus"

SAMPLE = r"""equikern-ir 1 "a \"b\".ptx"

kernel "two words" block_dim=[32,1,1] at 3
  parameter x size=8 type=i64 pointer=true
  variable table space=global size=2 align=2 initial=0x01ff

block block to kernel
  block:i64 = address type=i64 space=global data="table" () at 4 from "k.cu":7:2
  "0":i16 = atomic type=i16 flags=signed space=global order=relaxed data=max (block:i64, 0:i64, 0xffff:i16) if p:i1 at 5
  note flags=ftz|sat data="a, b = (c)\n" () at 6
  jump () at 6

block kernel
  exit () at 7
"""


@pytest.mark.parametrize("folder", sorted({path.parent.name for path in CORPUS.glob("*/*.ptx")}))
def test_the_corpus_round_trips(folder):
    for path in sorted(path for suffix in ("ptx", "ll", "mlir") for path in (CORPUS / folder).glob(f"*.{suffix}")):
        module = load_module(path, {})
        assert parse_module(print_module(module), "text") == module, path


def test_awkward_names_round_trip():
    assert print_module(parse_module(SAMPLE, "text")) == SAMPLE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("equikern-ir 1", "equikern-ir 2", "text:1"),
        ("size=8", "colour=8", "text:4"),
        ("note flags", "nod flags", "text:10"),
        ("exit () at 7", "exit () at 7 8", "text:14"),
    ],
)
def test_bad_text_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_module(SAMPLE.replace(old, new), "text")
