"""A frame as the detector sees it: two planes, brightness and novelty, at every octave.

The planes are interleaved bytes, so one 32-bit load fetches both for two neighbouring pixels.
Kernels here are written with ufuncs, because Numba's operators widen integers to 64 bits.
"""

from itertools import pairwise

import numpy as np
from numpy import add, bitwise_and, left_shift, maximum, minimum, multiply, right_shift, subtract

from ...scenes.kernels import kernel

_SMALLEST = 8


class Pyramid:
    def __init__(self, width: int, height: int) -> None:
        shapes = [(height, width)]
        while min(shapes[-1]) >= 2 * _SMALLEST:
            shapes.append((shapes[-1][0] // 2, shapes[-1][1] // 2))
        starts = np.cumsum([0] + [rows * columns for rows, columns in shapes])
        pixels = np.zeros((starts[-1], 2), np.uint8)
        self.layout = np.column_stack([starts[:-1], shapes])
        """(levels, 3): each level's first pixel, its rows and its columns."""
        self.levels = [pixels[at : at + h * w].reshape(h, w, 2) for at, h, w in self.layout]
        self._words = [level.view(np.uint16)[..., 0] for level in self.levels]
        self.pairs = np.ndarray(len(pixels) - 1, np.uint32, pixels, strides=(2,))
        """Each pixel with the one after it."""

    @classmethod
    def of(cls, planes: np.ndarray) -> "Pyramid":
        """From (h, w, 2) uint8 brightness and novelty."""
        pyramid = cls(planes.shape[1], planes.shape[0])
        pyramid.levels[0][:] = planes
        pyramid.reduce()
        return pyramid

    def reduce(self) -> None:
        """Fill the smaller levels from the first."""
        for large, small in pairwise(self._words):
            _halve(large, small)


@kernel
def _halve(large: np.ndarray, small: np.ndarray) -> None:
    byte, eight, two = np.uint16(255), np.uint16(8), np.uint16(2)
    for y in range(len(small)):
        for x in range(small.shape[1]):
            low = high = two
            for k in range(4):
                pixel = large[np.uint64(2 * y + (k >> 1)), np.uint64(2 * x + (k & 1))]
                low, high = add(low, bitwise_and(pixel, byte)), add(high, right_shift(pixel, eight))
            small[y, x] = add(right_shift(low, two), left_shift(right_shift(high, two), eight))


@kernel
def resample(
    pairs: np.ndarray,
    layout: np.ndarray,
    grid: np.ndarray,
    columns: int,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill flat (2, rows * columns) int16 `out` with both planes, bilinearly, from the level that fits.

    `grid` is as for `describe`, and the samples start one before its corner. Beyond the frame, its edge
    repeats. `work` is (3, rows * columns) int32 scratch.
    """
    area, level = abs(grid[2] * grid[5] - grid[3] * grid[4]), 0
    while area > 2.5 and level + 1 < len(layout):
        area, level = area / 4, level + 1
    start, height, width = layout[level, 0], layout[level, 1], layout[level, 2]
    scale = 65536 / (1 << level)  # positions are fixed point
    # Separate flat loops, so that all but the loads vectorise.
    for axis in range(2):
        line, step = work[axis], np.int32(grid[4 + axis] * scale)
        first = grid[axis] - (grid[2 + axis] + grid[4 + axis]) / 2
        for i in range(columns):
            line[i] = np.int32((first + 0.5 + i * grid[2 + axis]) * scale - 32768)
        done = columns
        while done < len(line):
            later, shift = line[done:], np.int32(step * (done // columns))
            for i in range(min(done, len(later))):
                later[i] = line[i] + shift
            done *= 2
    places, lower, upper = work[0], work[1], work[2]
    _locate(work[0], work[1], width, height, out[0], out[1])
    top, bottom = pairs[start:], pairs[start + width :]
    for i in range(len(places)):
        at = np.uint32(places[i])
        upper[i], lower[i] = top[at], bottom[at]
    _blend(upper, lower, out[0], out[1])


@kernel
def _locate(
    xs: np.ndarray, ys: np.ndarray, width: int, height: int, across: np.ndarray, down: np.ndarray
) -> None:
    """Turn `xs` into the indices of pixels, and leave the fractions, in 128ths, in `across` and `down`."""
    word = np.int32
    x_most, y_most = word(((width - 1) << 16) - 1), word(((height - 1) << 16) - 1)
    for i in range(len(xs)):
        x, y = minimum(maximum(xs[i], word(0)), x_most), minimum(maximum(ys[i], word(0)), y_most)
        xs[i] = add(multiply(right_shift(y, word(16)), word(width)), right_shift(x, word(16)))
        across[i] = bitwise_and(right_shift(x, word(9)), word(127))
        down[i] = bitwise_and(right_shift(y, word(9)), word(127))


@kernel
def _mix(first: np.uint16, second: np.uint16, share: np.int16) -> np.uint16:
    a, b = np.int16(first), np.int16(second)
    return add(a, right_shift(add(multiply(subtract(b, a), share), np.int16(64)), np.int16(7)))


@kernel
def _blend(upper: np.ndarray, lower: np.ndarray, brightness: np.ndarray, novelty: np.ndarray) -> None:
    """The outputs hold the fractions on entry."""
    for i in range(len(upper)):
        across, down = brightness[i], novelty[i]
        a, b = np.uint16(upper[i]), np.uint16(upper[i] >> 16)
        c, d = np.uint16(lower[i]), np.uint16(lower[i] >> 16)
        brightness[i] = _mix(_mix(a & 255, b & 255, across), _mix(c & 255, d & 255, across), down)
        novelty[i] = _mix(_mix(a >> 8, b >> 8, across), _mix(c >> 8, d >> 8, across), down)
