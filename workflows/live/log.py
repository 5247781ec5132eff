"""The JSON Lines log of live cameras: only ever appended to, by whole lines."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

from ...scenes.errors import InputError
from ..detection.formats import STANDARD_OUTPUT, json_line

Append = Callable[[dict[str, Any]], None]


def check_log(out: Path) -> None:
    if out != STANDARD_OUTPUT and out.suffix.lower() != ".jsonl":
        raise InputError(
            f"{out}: a live stream needs a format that can be appended to, with times and outages; "
            "use a name ending in .jsonl, or - for standard output"
        )


@contextmanager
def appending(out: Path) -> Iterator[Append]:
    """Yield a function that any thread may call to add a record. It is flushed when the call returns."""
    lock = threading.Lock()
    with _lines_to(out) as write:

        def append(record: dict[str, Any]) -> None:
            line = json_line(record)
            with lock:
                write(line)

        yield append


@contextmanager
def _lines_to(out: Path) -> Iterator[Callable[[str], None]]:
    if out == STANDARD_OUTPUT:
        yield lambda line: print(line, end="", file=sys.stdout, flush=True)
        return
    out.parent.mkdir(parents=True, exist_ok=True)
    with FileIO(out, "a+") as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":  # a power cut tore the last line; it must not spoil the next
                _write_whole(file, b"\n")
        yield lambda line: _write_whole(file, line.encode())


def _write_whole(file: FileIO, data: bytes) -> None:
    """Write all of it, or, if the disk fills up, none."""
    written = 0
    try:
        while written < len(data):
            written += file.write(data[written:])
    except OSError as error:
        if written:
            file.truncate(file.tell() - written)
        raise OSError(error.errno, error.strerror, str(file.name)) from None
