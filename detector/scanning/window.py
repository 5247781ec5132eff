"""The two windows through which the detector looks at a person."""

from typing import NamedTuple

import numpy as np

from ..features import CELL, COLUMNS
from .stance import Stance


class Window(NamedTuple):
    rows: int
    columns: int
    """In cells."""
    person: int
    """The samples that a person's size spans."""

    def grids(self, stance: Stance) -> np.ndarray:
        """The (n, 6) sampling grids, for `describe`, of this window centred on each person."""
        steps = stance.axes / self.person
        corner = stance.centre - (steps[:, :2] * self.columns + steps[:, 2:] * self.rows) * (CELL / 2)
        return np.concatenate([corner, steps], axis=1)


COARSE = Window(rows=8, columns=5, person=24)
"""Slides over the whole frame."""
FINE = Window(rows=14, columns=COLUMNS, person=48)
"""Looks again at the places that the coarse one proposes."""
