"""Text files as people save them, and the names in them as people mistype them."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from pathlib import Path

from equikern.ir.source import InputError, Span

MAX_BYTES = 64 << 20

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARIES = {
    b"\x7fELF": "machine code (a cubin or a code object): give the PTX or LLVM IR that it was made from",
    b"\x50\xed\x55\xba": "a fat binary: give the PTX that it was made from (nvcc -ptx)",
    b"BC\xc0\xde": "LLVM bitcode: give the text form (llvm-dis)",
    b"ML\xefR": "MLIR bytecode: give the text form (mlir-opt)",
}


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with no byte order mark, and with lines that end in LF."""
    span = Span(str(path), 0)
    try:
        if path.exists() and not path.is_file():
            raise InputError("this is not a file", span)
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', error)}", span) from None
    if len(data) > limit:
        raise InputError(f"the file is larger than the limit of {limit >> 20} MiB", span)
    for magic, what in _BINARIES.items():
        if data.startswith(magic):
            raise InputError(f"this is {what}", span)
    text = _decode(data).removeprefix("\ufeff")
    if "\0" in text:
        raise InputError("this is a binary file, not text", span)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    # Without a mark, UTF-16 shows in the zero bytes of its ASCII characters.
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if data[start:256:2].count(0) > len(data[:256]) // 4:
            return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """The end of a message about an unknown word: the nearest known one, if any is near."""
    import difflib

    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower()[:200], spellings, 1, cutoff)
    return f"; did you mean `{spellings[nearest[0]]}`?" if nearest else ""
