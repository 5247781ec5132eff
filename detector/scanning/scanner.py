"""From a frame's pyramid to scored boxes: the sweep proposes, and the fine stage judges."""

import numpy as np

from ..boosting import REJECTED
from ..features import Pyramid, describe
from .perspective import Perspective
from .stage import Stage, features_of
from .suppression import merged
from .sweep import Sweep
from .window import FINE

MOST_PROPOSALS = 150
_LEAST_PROPOSED = -3.0
_SAME_PROPOSAL = 0.6


def proposals(sweep: Sweep, pyramid: Pyramid) -> tuple[np.ndarray, np.ndarray]:
    """Boxes worth a closer look and their coarse scores, best first."""
    sweep.update(pyramid)
    windows = np.flatnonzero(sweep.scores > _LEAST_PROPOSED)
    scores = sweep.scores[windows]
    kept, boxes = merged(sweep.boxes[windows], scores, _SAME_PROPOSAL, MOST_PROPOSALS)
    return boxes, scores[kept]


def close_ups(pyramid: Pyramid, grids: np.ndarray, kind: str) -> np.ndarray:
    """(n, features) of the fine window."""
    features = features_of(describe(pyramid, grids, FINE.rows, FINE.columns), kind)
    return features.reshape(len(grids), np.prod(features.shape[1:]))


class Scanner:
    def __init__(self, perspective: Perspective, sweep: Sweep, fine: Stage, kind: str) -> None:
        self.perspective, self.sweep, self._fine, self._kind = perspective, sweep, fine, kind

    def scan(self, pyramid: Pyramid) -> tuple[np.ndarray, np.ndarray]:
        """Boxes, several to a person, and their scores as log odds."""
        boxes, coarse = proposals(self.sweep, pyramid)
        stance = self.perspective.stance_of(boxes)
        features = close_ups(pyramid, FINE.grids(stance), self._kind)
        fine = self._fine.classifier.score_rows(features)
        boxes = stance.boxes_at(self._fine.offsets(features))
        self.debug = boxes, fine, coarse, features
        scores = fine + 0.5 * coarse - 30 * self.perspective.misfit(stance, 0.05) ** 2
        return boxes[fine > REJECTED], scores[fine > REJECTED]
