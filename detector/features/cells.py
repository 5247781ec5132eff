"""Histograms of oriented gradients in cells of 4x4 samples, for patches of a pyramid.

A cell has 16 bytes, 8 for each plane: six unsigned orientations (the first is a vertical edge), their
sum, and the plane's mean. The first seven are logarithms, so that a difference of two is a contrast ratio.
"""

import numpy as np
from numpy import absolute, add, maximum, multiply, right_shift, subtract

from ...scenes.kernels import kernel
from .pyramid import Pyramid, resample

CELL = 4
COLUMNS = 7
"""The cells across every patch. With its border a row is then 32 samples, a whole number of registers."""
ORIENTATIONS = 6
PLANE_CHANNELS = ORIENTATIONS + 2
CHANNELS = 2 * PLANE_CHANNELS

_STRIDE = (COLUMNS + 1) * CELL

# Sums of votes are 4 times those of gradients; the knee is a mean gradient of 1.5 grey levels.
_KNEE, _GAIN = 96, 54
COMPRESS = (_GAIN * np.log1p(np.arange(0, 65536, 8) / _KNEE)).round().clip(0, 255).astype(np.uint8)
"""The byte for each eighth of a sum of votes."""
EXPAND = (_KNEE * np.expm1(np.arange(256) / _GAIN)).astype(np.float32)
"""The sum of votes for each byte."""


def describe(pyramid: Pyramid, grids: np.ndarray, rows: int) -> np.ndarray:
    """(n, rows, COLUMNS, 16) uint8 cells of patches.

    `grids` is contiguous (n, 6) float64: the x, y of a patch's top left corner, and the steps from one
    sample to the next along a row and down a column, in the pyramid's pixels.
    """
    cells = np.empty((len(grids), rows, COLUMNS, CHANNELS), np.uint8)
    samples = (rows * CELL + 2) * _STRIDE  # with a border of one
    work, planes = np.empty((3, samples), np.int32), np.empty((3, samples), np.int16)
    sums = np.empty((ORIENTATIONS + 1, rows * _STRIDE), np.int16)
    _describe(pyramid.pairs, pyramid.layout, grids, work, planes, sums, sums.view(np.uint64), cells)
    return cells


@kernel
def _describe(
    pairs: np.ndarray,
    layout: np.ndarray,
    grids: np.ndarray,
    work: np.ndarray,
    planes: np.ndarray,
    sums: np.ndarray,
    fours: np.ndarray,
    cells: np.ndarray,
) -> None:
    """`planes` has a spare row, into which the unused end of the last row of samples reads."""
    for n in range(len(grids)):
        resample(pairs, layout, grids[n], _STRIDE, work, planes)
        for plane in range(2):
            _vote(planes[plane], sums)
            _pool(fours, plane * PLANE_CHANNELS, cells[n])


@kernel
def _shares(dx: np.int16, dy: np.int16, cos: np.int16, sin: np.int16) -> tuple[np.int16, np.int16]:
    """A gradient's votes for one direction, given in 64ths, and for the one at right angles to it.

    |parallel| - 1.75 |perpendicular| falls almost linearly from the gradient's size to nothing at 30
    degrees, which is interpolated voting without an arc tangent.
    """
    zero, two, four = np.int16(0), np.int16(2), np.int16(4)
    a = right_shift(absolute(add(multiply(dx, cos), multiply(dy, sin))), four)
    b = right_shift(absolute(subtract(multiply(dy, cos), multiply(dx, sin))), four)
    along = maximum(add(subtract(a, add(b, b)), right_shift(b, two)), zero)
    return along, maximum(add(subtract(b, add(a, a)), right_shift(a, two)), zero)


@kernel
def _vote(plane: np.ndarray, sums: np.ndarray) -> None:
    """Sum the six votes and the level down each column of four samples.

    The loop over x vectorises 16 wide only with a constant stride, unsigned indices and ufuncs: Numba's
    operators widen integers to 64 bits.
    """
    index, short = np.uint64, np.int16
    for row in range(sums.shape[1] // _STRIDE):
        for x in range(_STRIDE):
            a = b = c = d = e = f = level = short(0)
            for y in range(CELL):
                at = (row * CELL + y + 1) * _STRIDE + x + 1
                dx = subtract(plane[index(at + 1)], plane[index(at - 1)])
                dy = subtract(plane[index(at + _STRIDE)], plane[index(at - _STRIDE)])
                at_0, at_90 = _shares(dx, dy, short(64), short(0))
                at_30, at_120 = _shares(dx, dy, short(55), short(32))
                at_60, at_150 = _shares(dx, dy, short(32), short(55))
                a, b, c = add(a, at_0), add(b, at_30), add(c, at_60)
                d, e, f = add(d, at_90), add(e, at_120), add(f, at_150)
                level = add(level, plane[index(at)])
            at = index(row * _STRIDE + x)
            sums[0, at], sums[1, at], sums[2, at], sums[3, at], sums[4, at], sums[5, at] = a, b, c, d, e, f
            sums[ORIENTATIONS, at] = level


@kernel
def _pool(fours: np.ndarray, first: int, cells: np.ndarray) -> None:
    """Sum four columns. A uint64 holds them, and one multiplication adds them up."""
    index, ones = np.uint64, np.uint64(0x0001000100010001)
    for row in range(len(cells)):
        for column in range(COLUMNS):
            at, total = index(row * (COLUMNS + 1) + column), index(0)
            for k in range(ORIENTATIONS):
                summed = fours[k, at] * ones >> index(51)
                cells[row, column, index(first + k)] = COMPRESS[summed]
                total += summed
            cells[row, column, index(first + ORIENTATIONS)] = COMPRESS[total]
            cells[row, column, index(first + ORIENTATIONS + 1)] = fours[ORIENTATIONS, at] * ones >> index(52)
