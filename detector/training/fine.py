"""Training the second look, on what the sweep proposes."""

from typing import NamedTuple

import numpy as np

from ..features import CELL, Pyramid
from ..scanning.perspective import Perspective
from ..scanning.scanner import close_ups, proposals
from ..scanning.sweep import Sweep
from ..scanning.window import FINE
from .labels import LEAST_VISIBLE, match
from .lessons import Samples
from .shots import Shot

_PERSON, _NOBODY = 0.6, 0.42
_JITTERS = (0.03, 0.07, 0.18)


class CloseUps(NamedTuple):
    samples: Samples
    offsets: np.ndarray
    """(positives, 4): from each positive's window to its person."""


def collect_close_ups(shot: Shot, sweep: Sweep, kind: str, rng: np.random.Generator) -> CloseUps:
    """The sweep's proposals in a shot, and boxes near its people and beside them; half are mirrored."""
    pyramid, people = Pyramid.of(shot.planes), shot.boxes[shot.visibility >= LEAST_VISIBLE]
    perspective = sweep.plan.perspective
    sweep.forget()
    sweep.update(pyramid)
    jittered = [_jittered(people, perspective, spread, rng) for spread in _JITTERS]
    boxes = np.concatenate([proposals(sweep)[1], *jittered])
    found = match(boxes, shot, perspective)
    clear = np.flatnonzero((found.overlap > _PERSON) | (found.any_overlap < _NOBODY))
    stance, positive = perspective.stance_of(boxes[clear]), found.overlap[clear] > _PERSON
    grids, mirrored = FINE.grids(stance), rng.random(len(clear)) < 0.5
    grids[mirrored, :2] += grids[mirrored, 2:4] * FINE.columns * CELL
    grids[mirrored, 2:4] *= -1
    offsets = stance.take(positive).offsets_to(shot.boxes[found.person[clear[positive]]])
    offsets[mirrored[positive], 0] *= -1
    return CloseUps(Samples.of(close_ups(pyramid, grids, kind), positive, found.drawn[clear]), offsets)


def _jittered(
    boxes: np.ndarray, perspective: Perspective, spread: float, rng: np.random.Generator
) -> np.ndarray:
    stance = perspective.stance_of(boxes)
    noise = rng.normal(0, spread, (len(boxes), 3))[:, [0, 1, 2, 2]] * (0.7, 0.8, 1, 1)
    return stance.boxes_at(stance.offsets_to(boxes) + noise)
