"""Reading a user's text file, and writing a file so that it is either whole or as it was before."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def read_text(path: str | Path, max_bytes: int) -> str:
    """The text of a UTF-8 file of at most `max_bytes`, with every line end as a line feed."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: {'is not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path}: is past the limit of {max_bytes >> 20} MB for this kind of file")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: is not UTF-8 text; save it as such")
    return text


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft path with the same ending, which becomes `path` if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give the name of a file to write")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        if error.errno and error.filename in (None, draft, str(draft)):  # a full disk names no file
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)
