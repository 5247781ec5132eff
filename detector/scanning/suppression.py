"""One box for each person."""

import numpy as np

from ...scenes.kernels import kernel
from ..boxes import intersection, overlap

FAINTEST = -5.0
"""Log odds below which a box is dropped."""
_SAME_PERSON = 0.6
_EXPLAINED = 2.0  # taken from the log odds of a box that lies wholly inside a sure one


def leaders(boxes: np.ndarray, scores: np.ndarray, limit: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression: up to `most` kept indices, best first, and each box's place among them.

    A box follows the kept one that it overlaps most, if by over `limit`. Those left over have place -1.
    """
    kept, follows = np.empty(most, np.int64), np.full(len(boxes), -1)
    count = _lead(boxes, np.argsort(-scores, kind="stable"), limit, kept, follows)
    return kept[:count], follows


def merged(boxes: np.ndarray, scores: np.ndarray, limit: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The kept indices, and for each the mean of the boxes that follow it, the better ones counting more."""
    kept, follows = leaders(boxes, scores, limit, most)
    members = np.flatnonzero(follows >= 0)
    groups = follows[members]
    weights = np.exp((scores[members] - scores[kept][groups]) / 2)
    sums = [np.bincount(groups, weights * edge, len(kept)) for edge in boxes[members].T]
    return kept, np.column_stack(sums) / np.bincount(groups, weights, len(kept))[:, None]


def suppress(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the boxes that are left, and their log odds, lowered as far as better boxes cover them."""
    kept, _ = leaders(boxes, scores, _SAME_PERSON, len(boxes))
    scores = scores[kept]
    _explain(boxes[kept], scores)
    return kept[scores > FAINTEST], scores[scores > FAINTEST]


@kernel
def _explain(boxes: np.ndarray, scores: np.ndarray) -> None:
    for i in range(len(boxes)):
        belief = 1 / (1 + np.exp(-scores[i] / 2))
        for j in range(i + 1, len(boxes)):
            share = intersection(boxes, i, boxes, j) / (
                (boxes[j, 2] - boxes[j, 0]) * (boxes[j, 3] - boxes[j, 1])
            )
            scores[j] -= _EXPLAINED * belief * share * share


@kernel
def _lead(boxes: np.ndarray, order: np.ndarray, limit: float, kept: np.ndarray, follows: np.ndarray) -> int:
    count = 0
    for i in order:
        most = limit
        for k in range(count):
            j = kept[k]
            if boxes[j, 0] < boxes[i, 2] and boxes[i, 0] < boxes[j, 2]:
                shared = overlap(boxes, i, boxes, j)
                if shared > most:
                    most, follows[i] = shared, k
        if follows[i] < 0 and count < len(kept):
            kept[count], follows[i] = i, count
            count += 1
    return count
