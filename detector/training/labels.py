"""Which windows of a composed frame are people."""

from typing import NamedTuple

import numpy as np

from ..boxes import around, centres, overlaps, sides
from ..scanning.perspective import Perspective

LEAST_VISIBLE = 0.3
_LEAST_ASPECT = 0.41


class Match(NamedTuple):
    person: np.ndarray
    """For each box, the visible person whom it overlaps most."""
    overlap: np.ndarray
    """With that person, both taken at the usual width."""
    any_overlap: np.ndarray
    """The most with anyone, the hidden too."""


def match(boxes: np.ndarray, people: np.ndarray, visibility: np.ndarray, perspective: Perspective) -> Match:
    usual = (perspective.stance_of(each).usual_boxes() for each in (boxes, people))
    widened = (around(centres(b), np.maximum(sides(b), _LEAST_ASPECT * sides(b)[:, ::-1])) for b in usual)
    shared = np.pad(overlaps(*widened), ((0, 0), (0, 1)))
    seen = shared * np.append(visibility >= LEAST_VISIBLE, False)
    return Match(seen.argmax(axis=1), seen.max(axis=1), shared.max(axis=1))
