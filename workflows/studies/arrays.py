"""Reading a user's .npz file."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from ...scenes.errors import InputError

MAX_ARRAY_BYTES = 4 << 30


def read_arrays(path: str | Path) -> dict[str, np.ndarray]:
    """The arrays by their names in lower case. Nothing is ever unpickled."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_ARRAY_BYTES:
            with np.load(path) as arrays:
                return {name.lower(): np.asarray(arrays[name]) for name in arrays}
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        MemoryError,
    ) as error:
        raise InputError(f"{path}: is not a .npz file of plain arrays ({str(error)[:100]})") from None
    raise InputError(f"{path}: unpacks to over {MAX_ARRAY_BYTES >> 30} GB, the limit")
