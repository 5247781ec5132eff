"""The people file: a head and a foot for each of some people in view."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..limits import MAX_PEOPLE, MAX_PEOPLE_BYTES
from ..tables import read_table

COLUMNS = ("head_x", "head_y", "foot_x", "foot_y")


def read_people(path: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) heads and (n, 2) feet in pixels. A file without a header has the four columns in order."""
    table = read_table(path, MAX_PEOPLE_BYTES)
    if not 0 < len(table) <= MAX_PEOPLE:
        raise InputError(
            f"{path}: must hold 1 to {MAX_PEOPLE:,} rows of {','.join(COLUMNS)}, not {len(table):,}"
        )
    if not table.header and table.width != len(COLUMNS):
        raise InputError(f"{path}: has {table.width} columns and no header; expected {','.join(COLUMNS)}")
    values = table.numbers(COLUMNS if table.header else None)
    return values[:, :2], values[:, 2:]


def check_in_frame(heads: np.ndarray, feet: np.ndarray, size: tuple[int, int]) -> None:
    """Refuse people who were plainly marked on a frame of another size, or in another unit."""
    middles = (heads + feet) / 2
    outside = ((middles < -0.05 * np.array(size)) | (middles > 1.05 * np.array(size))).any(axis=1)
    if outside.sum() > max(1, 0.1 * len(heads)):
        raise InputError(
            f"{outside.sum()} of {len(heads)} people lie outside the {size[0]}x{size[1]} frame; "
            "were they marked at another size?"
        )
    if max(np.abs(heads).max(), np.abs(feet).max()) <= 2:
        raise InputError("heads and feet must be in pixels, not in fractions of the frame")
