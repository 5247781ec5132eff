"""Which parts of the frame have changed since they were last looked at."""

import cv2
import numpy as np

from ...scenes.kernels import kernel
from ..features import Pyramid

_LEVEL = 2
_BRIGHTNESS, _NOVELTY = 10, 40  # the least change in the mean of 4x4 pixels that counts


class Changes:
    def __init__(self, size: tuple[int, int], regions: np.ndarray, tolerated: np.ndarray) -> None:
        """Watch the (n, 4) boxes `regions` in frames of (width, height) `size`.

        A region is stale once more than its `tolerated` share has changed, at once or bit by bit.
        """
        columns, rows = (side >> _LEVEL for side in size)
        low = np.floor(regions[:, :2] / (1 << _LEVEL)).clip(0, (columns - 1, rows - 1))
        high = np.ceil(regions[:, 2:] / (1 << _LEVEL)).clip(1, (columns, rows))
        xs, ys = np.stack([low, high]).transpose(2, 0, 1)
        self._corners = np.ascontiguousarray((ys[:, None] * (columns + 1) + xs).reshape(4, -1).T, np.uint32)
        self._allowances = (tolerated * (high - low).prod(axis=1)).astype(np.int32)
        self._seen = np.zeros(rows * columns, np.uint16)
        self._changed = np.zeros((rows, columns), np.uint8)
        self.forget()

    def forget(self) -> None:
        """Make every region stale."""
        self._left = np.full(len(self._allowances), -1, np.int32)
        self._starting = True

    def stale(self, pyramid: Pyramid) -> np.ndarray:
        """Take in the next frame, and say which regions are stale."""
        now = pyramid.levels[_LEVEL].reshape(-1).view(np.uint16)
        if self._starting:
            self._seen[:], self._starting = now, False
        _note(now, self._seen, self._changed.reshape(-1))
        _spend(cv2.integral(self._changed).reshape(-1), self._corners, self._left)
        return self._left < 0

    def renew(self, regions: np.ndarray) -> None:
        """Note that the numbered regions were looked at."""
        self._left[regions] = self._allowances[regions]


@kernel
def _note(now: np.ndarray, seen: np.ndarray, changed: np.ndarray) -> None:
    """A pixel is compared with its value when it last changed, so that a slow drift counts too."""
    for i in range(len(now)):
        new, old = np.int32(now[i]), np.int32(seen[i])
        brightness, novelty = abs((new & 255) - (old & 255)), abs((new >> 8) - (old >> 8))
        differs = (brightness > _BRIGHTNESS) | (novelty > _NOVELTY)
        changed[i], seen[i] = differs, new if differs else old


@kernel
def _spend(integral: np.ndarray, corners: np.ndarray, left: np.ndarray) -> None:
    for i in range(len(left)):
        a, b, c, d = corners[i, 0], corners[i, 1], corners[i, 2], corners[i, 3]
        left[i] = max(left[i] - (integral[a] + integral[d] - integral[b] - integral[c]), -1)
