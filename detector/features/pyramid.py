"""A frame as the detector sees it: two planes, brightness and novelty, at every octave.

A pixel is one uint32 with brightness in the low half and novelty (how far it is from the background)
in the high half, each 0..255, so that one multiplication interpolates both.
"""

import numpy as np

from ...scenes.kernels import kernel

_BOTH = 0x00FF00FF
_SMALLEST = 8


class Pyramid:
    def __init__(self, width: int, height: int) -> None:
        shapes = [(height, width)]
        while min(shapes[-1]) >= 2 * _SMALLEST:
            shapes.append((shapes[-1][0] // 2, shapes[-1][1] // 2))
        starts = np.cumsum([0] + [rows * columns for rows, columns in shapes])
        self.pixels = np.zeros(starts[-1], np.uint32)
        self.layout = np.column_stack([starts[:-1], shapes])
        """(levels, 3): where each level starts in `pixels`, its rows and its columns."""
        self.levels = [self.pixels[at : at + h * w].reshape(h, w) for at, h, w in self.layout]

    @classmethod
    def of(cls, planes: np.ndarray) -> "Pyramid":
        """From (h, w, 2) uint8 brightness and novelty."""
        pyramid = cls(planes.shape[1], planes.shape[0])
        pyramid.planes()[:] = planes
        pyramid.reduce()
        return pyramid

    def planes(self, level: int = 0) -> np.ndarray:
        """A writable (h, w, 2) uint16 view of one level."""
        return self.levels[level].view(np.uint16).reshape(*self.levels[level].shape, 2)

    def reduce(self) -> None:
        """Fill the smaller levels from the first."""
        for large, small in zip(self.levels, self.levels[1:], strict=False):
            _halve(large, small)


@kernel
def _halve(large: np.ndarray, small: np.ndarray) -> None:
    for y in range(len(small)):
        upper, lower, row = large[2 * y], large[2 * y + 1], small[y]
        for x in range(len(row)):
            total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 0x00020002
            row[x] = (total >> 2) & _BOTH


@kernel
def _blend(a: np.uint32, b: np.uint32, share: np.uint32) -> np.uint32:
    total = np.uint32(a * np.uint32(256 - share) + b * share + np.uint32(0x00800080))
    return np.uint32(total >> np.uint32(8)) & np.uint32(_BOTH)


@kernel
def resample(
    pixels: np.ndarray, layout: np.ndarray, grid: np.ndarray, columns: int, work: np.ndarray, out: np.ndarray
) -> None:
    """Fill flat (2, rows * columns) int16 `out` with both planes, bilinearly, from the level that fits.

    `grid` is the first sample's x, y, the step along a row and the step down a column, in the pixels of
    the first level. Beyond the frame, its edge repeats. `work` is (6, rows * columns) uint32 scratch.
    """
    area, level = abs(grid[2] * grid[5] - grid[3] * grid[4]), 0
    while area > 2.5 and level + 1 < len(layout):
        area, level = area / 4, level + 1
    start, height, width = layout[level, 0], layout[level, 1], np.int32(layout[level, 2])
    scale = 65536 / (1 << level)  # positions are fixed point
    x_most, y_most = np.int32(((width - 1) << 16) - 1), np.int32(((height - 1) << 16) - 1)
    x_step, y_step = np.int32(grid[2] * scale), np.int32(grid[3] * scale)
    places, shares, a, b, c, d = work[0], work[1], work[2], work[3], work[4], work[5]
    # Three loops, so that all but the loads vectorise.
    for row in range(len(places) // columns):
        x_first = np.int32((grid[0] + row * grid[4] + 0.5) * scale - 32768)
        y_first = np.int32((grid[1] + row * grid[5] + 0.5) * scale - 32768)
        row_places, row_shares = places[row * columns :], shares[row * columns :]
        for i in range(columns):
            x = min(max(np.int32(x_first + np.int32(i) * x_step), np.int32(0)), x_most)
            y = min(max(np.int32(y_first + np.int32(i) * y_step), np.int32(0)), y_most)
            row_places[i] = np.int32(y >> 16) * width + np.int32(x >> 16)
            row_shares[i] = (np.int32(x >> 8) & 255) | (y & 0xFF00)
    top_left, top_right = pixels[start:], pixels[start + 1 :]
    low_left, low_right = pixels[start + width :], pixels[start + width + 1 :]
    for i in range(len(places)):
        at = places[i]
        a[i], b[i], c[i], d[i] = top_left[at], top_right[at], low_left[at], low_right[at]
    brightness, novelty = out[0], out[1]
    for i in range(len(places)):
        across, down = np.uint32(shares[i] & 255), np.uint32(shares[i] >> 8)
        both = _blend(_blend(a[i], b[i], across), _blend(c[i], d[i], across), down)
        brightness[i], novelty[i] = both & 255, both >> 16
