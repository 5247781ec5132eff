"""What a detector finds in the unlabelled footage, and what training learns from that."""

from collections.abc import Callable

import numpy as np

from ..boxes import overlaps
from ..scanning.perspective import Perspective
from ..scanning.scanner import Scanner, probability
from .crew import Crew
from .takes import Take

Sighting = tuple[np.ndarray, np.ndarray]
"""One frame's boxes and log odds."""

_BATCH = 16
_LIKELY, _SURE = 1.0, 3.0
_FEWEST_FOR_CAMERA = 30
_CLEAR = 2.5
_USUAL, _USUAL_WEIGHT = 8.5, 200  # what is assumed of footage with few people: about 25 sightings' worth
_LEAST_THRESHOLD, _DOUBT, _SLOPE = 1.5, 5.0, 0.8


def sight(takes: list[Take], new_scanner: Callable[[], Scanner], crew: Crew) -> list[list[Sighting]]:
    """For each take, the finds in each frame."""

    def scan(take: Take, start: int) -> list[Sighting]:
        scanner = new_scanner()
        return [
            scanner.scan_afresh(take.pyramid(i)) for i in range(start, min(start + _BATCH, len(take.frames)))
        ]

    batches = [
        [crew.pool.submit(scan, take, i) for i in range(0, len(take.frames), _BATCH)] for take in takes
    ]
    return [[frame for batch in each for frame in batch.result()] for each in batches]


def people_in(frame: Sighting) -> np.ndarray:
    boxes, scores = frame
    return boxes[scores > _LIKELY]


def heads_and_feet(
    seen: list[list[Sighting]], perspective: Perspective, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray] | None:
    """Of people seen surely, whole and alone, in the pixels of frames of `size`; None if they are few."""
    chosen, working = [], np.array(perspective.camera.size)
    for boxes, scores in (frame for frames in seen for frame in frames):
        sure = boxes[scores > _SURE]
        whole = (sure[:, :2] > 1).all(axis=1) & (sure[:, 2:] < working - 1).all(axis=1)
        chosen.append(sure[whole & ((overlaps(sure, sure) > 0.2).sum(axis=1) == 1)])
    boxes = np.concatenate(chosen)
    # Someone who stands in one place throughout counts once.
    _, distinct = np.unique((boxes / 6).round(), axis=0, return_index=True)
    if len(distinct) < _FEWEST_FOR_CAMERA:
        return None
    stance, zoom = perspective.stance_of(boxes[distinct]), size / working
    return (2 * stance.centre - stance.feet) * zoom, stance.feet * zoom


def threshold_for(seen: list[list[Sighting]]) -> float:
    """The default least score: the more plainly this camera shows its people, the more is asked."""
    scores = np.concatenate([scores[scores > _CLEAR] for frames in seen for _, scores in frames])
    # Weighted by themselves, so that faint finds count little.
    typical = (scores @ scores + _USUAL * _USUAL_WEIGHT) / (scores.sum() + _USUAL_WEIGHT)
    return round(float(probability(np.maximum(_LEAST_THRESHOLD, _SLOPE * (typical - _DOUBT)))), 3)
