"""Checking, before long work begins, that its results can be written and will destroy no input."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..scenes.errors import InputError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output file that is one of the inputs, under any name, or that cannot be written."""
    sources = [source for source in inputs if source.exists()]
    for out in outputs:
        if out.is_dir():
            raise InputError(f"{out}: is a folder; give the name of a file to write")
        if out.exists() and any(out.samefile(source) for source in sources):
            raise InputError(f"{out}: is one of the inputs, and would be lost; choose another name")
        folder = next(parent for parent in out.absolute().parents if parent.exists())
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(f"{out}: cannot be written in {folder} ({error.strerror})") from None


def check_report(report: Path) -> None:
    """Refuse to put a report, whose name the user did not choose, over a page from elsewhere."""
    if report.is_file():
        with report.open("rb") as file:
            if b'<meta name="generator" content="Passerby">' not in file.read(1024):
                raise InputError(f"{report}: is not Passerby's, and is in the way of its report; move it")
