"""The upright frame of reference of a box, in which a person looks the same on any mount and lens.

A person's *size* is their extent in pixels along the image of the vertical.
"""

from dataclasses import dataclass

import numpy as np

from ...scenes import PERSON_HEIGHT_M
from ...scenes.kernels import kernel
from ..boxes import around, centres, sides

WIDTH_M = 0.62
LEVEL_ASPECT = WIDTH_M / PERSON_HEIGHT_M
CENTRE, FEET, RIGHT, DOWN, SIDES, SIZE, ASPECT = 0, 2, 4, 6, 8, 10, 11
"""Where each starts in a row of a stance. All but the last two have an x and a y."""


@dataclass(frozen=True, eq=False)
class Stance:
    """Upright frames of reference, one for each of n boxes."""

    rows: np.ndarray
    """(n, 12), for kernels."""

    @classmethod
    def of(cls, boxes: np.ndarray, postures: np.ndarray, size: float = 0.0) -> "Stance":
        """From contiguous (n, 4) boxes and postures: the way down, aspect, and centre to feet in sizes.

        `size` is added to that of each box, which may then be a point.
        """
        rows = np.empty((len(boxes), 12))
        _stand(boxes, postures, float(size), rows)
        return cls(rows)

    @property
    def centre(self) -> np.ndarray:
        return self.rows[:, CENTRE:FEET]

    @property
    def feet(self) -> np.ndarray:
        return self.rows[:, FEET:RIGHT]

    @property
    def axes(self) -> np.ndarray:
        """(n, 4) vectors to the right and down, a size long; the first stretched to even out stoutness."""
        return self.rows[:, RIGHT:SIDES]

    @property
    def down(self) -> np.ndarray:
        return self.rows[:, DOWN:SIDES]

    @property
    def usual_sides(self) -> np.ndarray:
        """(n, 2) width and height of a usual person's box."""
        return self.rows[:, SIDES:SIZE]

    @property
    def size(self) -> np.ndarray:
        return self.rows[:, SIZE]

    @property
    def aspect(self) -> np.ndarray:
        """A usual person's width over their size."""
        return self.rows[:, ASPECT]

    def offsets_to(self, boxes: np.ndarray) -> np.ndarray:
        """(n, 4): how far right and down `boxes` lie in these frames, and the logarithms of their sides."""
        shift = centres(boxes) - self.centre
        axes = self.axes.reshape(-1, 2, 2)
        moves = (axes * shift[:, None]).sum(axis=2) / (axes**2).sum(axis=2)
        return np.column_stack([moves, np.log(sides(boxes) / self.usual_sides)])

    def boxes_at(self, offsets: np.ndarray) -> np.ndarray:
        """The inverse of `offsets_to`."""
        boxes = np.empty((len(offsets), 4))
        _place(self.rows, offsets, boxes)
        return boxes

    def usual_boxes(self) -> np.ndarray:
        return around(self.centre, self.usual_sides)

    def take(self, which: np.ndarray) -> "Stance":
        """The numbered ones."""
        return Stance(self.rows.take(which, axis=0))


@kernel
def _stand(boxes: np.ndarray, postures: np.ndarray, given_size: float, rows: np.ndarray) -> None:
    """A size is `given_size` plus that of the box, read from the side that lies along the person."""
    for i in range(len(rows)):
        x, y, aspect, reach = postures[i, 0], postures[i, 1] + 1e-9, postures[i, 2], postures[i, 3]
        length = np.sqrt(x * x + y * y)
        x, y = x / length, y / length
        wide, high = np.sqrt(x * x + y * y * aspect * aspect), np.sqrt(y * y + x * x * aspect * aspect)
        size = (
            given_size
            + (boxes[i, 2] - boxes[i, 0]) / wide * x * x
            + (boxes[i, 3] - boxes[i, 1]) / high * y * y
        )
        row, across = rows[i], size * aspect / LEVEL_ASPECT
        row[CENTRE], row[CENTRE + 1] = (boxes[i, 0] + boxes[i, 2]) / 2, (boxes[i, 1] + boxes[i, 3]) / 2
        row[FEET], row[FEET + 1] = row[CENTRE] + x * size * reach, row[CENTRE + 1] + y * size * reach
        row[RIGHT], row[RIGHT + 1], row[DOWN], row[DOWN + 1] = y * across, -x * across, x * size, y * size
        row[SIDES], row[SIDES + 1], row[SIZE], row[ASPECT] = wide * size, high * size, size, aspect


@kernel
def _place(rows: np.ndarray, offsets: np.ndarray, boxes: np.ndarray) -> None:
    for i in range(len(boxes)):
        for k in range(2):
            middle = (
                rows[i, CENTRE + k] + rows[i, RIGHT + k] * offsets[i, 0] + rows[i, DOWN + k] * offsets[i, 1]
            )
            half = rows[i, SIDES + k] * np.exp(offsets[i, 2 + k]) / 2
            boxes[i, k], boxes[i, 2 + k] = middle - half, middle + half
