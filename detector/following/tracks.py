"""Evidence carried from frame to frame: scores do not flicker, and someone hidden for a moment is kept."""

import math

import numpy as np

from ...scenes.kernels import kernel
from ..boxes import overlap
from ..scanning.suppression import FAINTEST, leaders

_RISE_S, _FALL_S = 0.07, 0.4  # time constants of the score
_FORGET_S = 0.6  # in which a walker leaves their own box
_BOX_S, _SPEED_S = 0.05, 0.4
_UNSEEN = FAINTEST - 1
_NEWCOMER = 2.0  # taken from the score of a box that nothing foretold
_SAME_PERSON, _SAME_TRACK = 0.45, 0.8
_TRUSTED_WITHIN = 8.0  # a box that scores this far under its track moves it half as much
_MOST = 300
_SPEED_X, _SPEED_Y, _SCORE, _AGE = range(4, 8)  # a track is its box, then these


class Tracks:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._tracks: np.ndarray | None = None

    def follow(
        self, boxes: np.ndarray, scores: np.ndarray, elapsed_s: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take in a frame's boxes and log odds, and return the people now believed in, best first."""
        if elapsed_s > _FORGET_S:
            self._tracks = None
        old = np.zeros((0, 8)) if self._tracks is None else self._tracks
        # At a low frame rate everyone who walks is a newcomer.
        doubt = 0.0 if self._tracks is None else _NEWCOMER * math.exp(-elapsed_s / _FALL_S)
        tracks = np.zeros((len(old) + len(boxes), 8))
        tracks[: len(old)] = old
        count = _advance(tracks, boxes, scores, np.zeros(len(boxes), np.bool_), elapsed_s, doubt, *self._size)
        scores = tracks[:count, _SCORE]
        kept, _ = leaders(tracks[:count], scores, _SAME_TRACK, _MOST)
        self._tracks = tracks.take(kept[scores[kept] > FAINTEST], axis=0)
        return self._tracks[:, :4], self._tracks[:, _SCORE]


@kernel
def _advance(
    tracks: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
    taken: np.ndarray,
    elapsed_s: float,
    doubt: float,
    width: int,
    height: int,
) -> int:
    """`tracks` holds the old ones, best first, then a free row for each box. Returns the rows used."""
    count = len(tracks) - len(boxes)
    for i in range(count):
        track = tracks[i]
        for k in range(4):
            track[k] += track[_SPEED_X + k % 2] * elapsed_s
        best, most = -1, 0.0
        for j in range(len(boxes)):
            if not taken[j] and boxes[j, 0] < track[2] and track[0] < boxes[j, 2]:
                shared = overlap(tracks, i, boxes, j)
                if shared > _SAME_PERSON and shared + 0.01 * scores[j] > most:
                    best, most = j, shared + 0.01 * scores[j]
        track[_AGE] += 1
        score = _UNSEEN if best < 0 else scores[best]
        if best >= 0:
            taken[best] = True
            trust = 1 / (1 + np.exp((track[_SCORE] - score - _TRUSTED_WITHIN) / 2))
            gain = trust * max(1 - np.exp(-elapsed_s / _BOX_S), 1 / track[_AGE])
            push = gain * max(1 - np.exp(-elapsed_s / _SPEED_S), 1 / track[_AGE]) / max(elapsed_s, 0.01)
            for k in range(4):
                miss = boxes[best, k] - track[k]
                track[k] += gain * miss
                track[_SPEED_X + k % 2] += push * miss / 2
        settling = 1 - np.exp(-elapsed_s / (_RISE_S if score > track[_SCORE] else _FALL_S))
        track[_SCORE] += max(settling, 1 / (track[_AGE] + 1)) * (score - track[_SCORE])
        if best < 0 and not (0 < track[0] + track[2] < 2 * width and 0 < track[1] + track[3] < 2 * height):
            track[_SCORE] = _UNSEEN
    for j in range(len(boxes)):
        if not taken[j]:
            for k in range(4):
                tracks[count, k] = boxes[j, k]
            tracks[count, _SCORE] = scores[j] - doubt
            count += 1
    return count
