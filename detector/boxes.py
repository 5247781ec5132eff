"""Boxes as rows of x1, y1, x2, y2."""

import numpy as np

from ..scenes.kernels import kernel


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def sides(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2:] - boxes[:, :2]


def around(middles: np.ndarray, extents: np.ndarray) -> np.ndarray:
    """The boxes with these centres and sides."""
    return np.concatenate([middles - extents / 2, middles + extents / 2], axis=1)


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) intersections over unions."""
    out = np.empty((len(a), len(b)))
    _overlaps(np.ascontiguousarray(a, np.float64), np.ascontiguousarray(b, np.float64), out)
    return out


@kernel
def intersection(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """The area that `a[i]` and `b[j]` share."""
    width = max(min(a[i, 2], b[j, 2]) - max(a[i, 0], b[j, 0]), 0.0)
    return width * max(min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1]), 0.0)


@kernel
def overlap(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """The intersection over union of `a[i]` and `b[j]`."""
    shared = intersection(a, i, b, j)
    both = (a[i, 2] - a[i, 0]) * (a[i, 3] - a[i, 1]) + (b[j, 2] - b[j, 0]) * (b[j, 3] - b[j, 1])
    return shared / max(both - shared, 1e-12)


@kernel
def _overlaps(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(a)):
        for j in range(len(b)):
            out[i, j] = overlap(a, i, b, j)
