"""The people file: a head and a foot for each of some people in view."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..limits import MAX_PEOPLE, MAX_SETTINGS_BYTES
from ..tables import read_table

COLUMNS = ("head_x", "head_y", "foot_x", "foot_y")


def read_people(path: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) heads and (n, 2) feet in pixels. A file without a header has the four columns in order."""
    table = read_table(path, MAX_SETTINGS_BYTES)
    if not 0 < len(table) <= MAX_PEOPLE:
        raise InputError(
            f"{path}: must hold 1 to {MAX_PEOPLE:,} rows of {','.join(COLUMNS)}, not {len(table):,}"
        )
    if not table.header and table.width != len(COLUMNS):
        raise InputError(f"{path}: has {table.width} columns and no header; expected {','.join(COLUMNS)}")
    values = table.numbers(COLUMNS if table.header else None)
    return values[:, :2], values[:, 2:]
