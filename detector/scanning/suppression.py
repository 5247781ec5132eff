"""One box for each person."""

import numpy as np

from ...scenes.kernels import kernel
from ..boxes import intersection

FAINTEST = -5.0
"""Log odds below which a box is dropped."""
_SAME_PERSON = 0.6
_EXPLAINED = 2.0  # taken from the log odds of a box that lies wholly inside a sure one


def leaders(boxes: np.ndarray, scores: np.ndarray, limit: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression: up to `most` kept indices, best first, and each box's place among them.

    A box follows the kept one that it overlaps most, if by over `limit`. Those left over have place -1.
    Only the first four columns of `boxes` are read.
    """
    kept, follows = np.empty(most, np.int64), np.empty(len(boxes), np.int32)
    work, places = np.empty((5, len(boxes)), np.float32), np.empty_like(follows)
    return kept[: _lead(boxes, (-scores).argsort(), limit, work, places, kept, follows)], follows


def merged(boxes: np.ndarray, scores: np.ndarray, limit: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The kept indices, and for each the mean of the boxes that follow it, the better ones counting more."""
    kept, follows = leaders(boxes, scores, limit, most)
    sums = np.zeros((len(kept), 5))
    _weigh(boxes, scores, kept, follows, sums)
    return kept, sums[:, :4] / sums[:, 4:]


def suppress(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the boxes left, and their log odds, lowered as far as better boxes cover them."""
    kept, _ = leaders(boxes, scores, _SAME_PERSON, len(boxes))
    scores = scores[kept]
    _explain(boxes.take(kept, axis=0), scores)
    left = scores > FAINTEST
    return kept[left], scores[left]


@kernel
def _weigh(
    boxes: np.ndarray, scores: np.ndarray, kept: np.ndarray, follows: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(boxes)):
        if follows[i] >= 0:
            weight = np.exp((scores[i] - scores[kept[follows[i]]]) / 2)
            for k in range(4):
                sums[follows[i], k] += weight * boxes[i, k]
            sums[follows[i], 4] += weight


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
def _lead(
    boxes: np.ndarray,
    order: np.ndarray,
    limit: float,
    work: np.ndarray,
    places: np.ndarray,
    kept: np.ndarray,
    follows: np.ndarray,
) -> int:
    """Each leader claims boxes after it.

    To vectorise, edges come apart, the overlap is spelt out, and every store is unconditional.
    """
    x1, y1, x2, y2, most = work[0], work[1], work[2], work[3], work[4]
    for i, box in enumerate(order):
        x1[i], y1[i], x2[i], y2[i] = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        most[i], places[i] = limit, -1
    count, zero = 0, np.float32(0)
    for i, box in enumerate(order):
        if places[i] < 0 and count < len(kept):
            left, top, right, bottom, place = x1[i], y1[i], x2[i], y2[i], np.int32(count)
            area = (right - left) * (bottom - top)
            for j in range(np.uint64(i), np.uint64(len(order))):
                width = max(min(right, x2[j]) - max(left, x1[j]), zero)
                shared = width * max(min(bottom, y2[j]) - max(top, y1[j]), zero)
                share = shared / (area + (x2[j] - x1[j]) * (y2[j] - y1[j]) - shared)
                places[j] = np.maximum(places[j], place if share > most[j] else np.int32(-1))
                most[j] = np.maximum(most[j], share)
            kept[count], places[i] = box, count
            count += 1
        follows[box] = places[i]
    return count
