"""Which windows of a shot are people."""

from typing import NamedTuple

import cv2
import numpy as np

from ..boxes import around, centres, overlaps, sides
from ..scanning.perspective import Perspective
from .shots import Shot

LEAST_VISIBLE = 0.3


class Match(NamedTuple):
    person: np.ndarray
    """For each box, the visible person whom it overlaps most."""
    overlap: np.ndarray
    """With that person, whatever the widths."""
    any_overlap: np.ndarray
    """The most with anyone, the hidden too."""
    drawn: np.ndarray
    """Whether much of the box was rendered, so that it holds no real person."""


def match(boxes: np.ndarray, shot: Shot, perspective: Perspective) -> Match:
    usual, people = (perspective.stance_of(b).usual_boxes() for b in (boxes, shot.boxes))
    widened = (around(centres(b), np.maximum(sides(b), 0.41 * sides(b)[:, ::-1])) for b in (usual, people))
    shared = np.pad(overlaps(*widened), ((0, 0), (0, 1)))
    seen = shared * np.append(shot.visibility >= LEAST_VISIBLE, False)
    sums = cv2.integral(shot.drawn.view(np.uint8))
    x1, y1, x2, y2 = (usual / 4).round().clip(0, np.tile(shot.drawn.shape[::-1], 2)).astype(int).T
    drawn = sums[y2, x2] - sums[y1, x2] - sums[y2, x1] + sums[y1, x1] > 0.2 * (x2 - x1) * (y2 - y1)
    return Match(seen.argmax(axis=1), seen.max(axis=1), shared.max(axis=1), drawn)
