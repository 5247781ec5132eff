"""Masks as COCO's compressed run lengths."""

import numpy as np

from ...scenes.kernels import kernel
from .labels import Label

_MOST_LETTERS = 7  # of one run: five bits each


def run_lengths(label: Label, size: tuple[int, int]) -> str:
    """The label's mask in a frame of `size`. Runs go down the columns, and the first is of zeros."""
    (left, top, _, _), (width, height) = label.box, size
    columns = np.zeros((label.mask.shape[1], len(label.mask) + 2), np.bool_)
    columns[:, 1:-1] = label.mask.T
    across, down = np.nonzero(columns[:, 1:] != columns[:, :-1])
    letters = np.empty(_MOST_LETTERS * (len(down) + 1), np.uint8)
    count = _spell((across + left) * height + down + top, width * height, letters)
    return letters[:count].tobytes().decode()


@kernel
def _spell(edges: np.ndarray, end: int, letters: np.ndarray) -> int:
    """Write the runs between `edges` and up to `end`, and return the number of letters."""
    count = runs = start = last = before_last = 0
    at = 0
    while start < end or not runs:
        # A run that ends at a column's foot and one that starts at the next one's head are the same run.
        while at + 1 < len(edges) and edges[at] == edges[at + 1]:
            at += 2
        stop = edges[at] if at < len(edges) else end
        value, more = stop - start - (before_last if runs > 2 else 0), True
        while more:  # the sixth bit says that more follow
            bits, value = value & 31, value >> 5
            more = value != (-1 if bits & 16 else 0)
            letters[count] = 48 + bits + 32 * more
            count += 1
        at, runs, start, last, before_last = at + 1, runs + 1, stop, stop - start, last
    return count
