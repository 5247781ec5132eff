"""Histograms of oriented gradients in cells of 4x4 samples, for patches of a pyramid.

A cell has 16 bytes, 8 for each plane: six unsigned orientations (the first is a vertical edge), their
sum, and the plane's mean. The first seven are logarithms, so that a difference of two is a contrast ratio.
"""

import numpy as np
from numpy import absolute, add, maximum, multiply, right_shift, subtract

from ...scenes.kernels import kernel
from .pyramid import Pyramid, resample

CELL = 4
ORIENTATIONS = 6
PLANE_CHANNELS = ORIENTATIONS + 2
CHANNELS = 2 * PLANE_CHANNELS

_COSINES, _SINES = (64, 55, 32), (0, 32, 55)  # of 0, 30 and 60 degrees, in 64ths

# Sums of votes are 4 times those of gradients; the knee is a mean gradient of 1.5 grey levels.
_KNEE, _GAIN = 96, 54
COMPRESS = (_GAIN * np.log1p(np.arange(0, 65536, 8) / _KNEE)).round().clip(0, 255).astype(np.uint8)
"""The byte for each eighth of a sum of votes."""
EXPAND = (_KNEE * np.expm1(np.arange(256) / _GAIN)).astype(np.float32)
"""The sum of votes for each byte."""


def describe(pyramid: Pyramid, grids: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(n, rows, columns, 16) uint8 cells of patches.

    `grids` is (n, 6): the x, y of a patch's top left corner, and the steps from one sample to the next
    along a row and down a column, in the pyramid's pixels.
    """
    cells = np.empty((len(grids), rows, columns, CHANNELS), np.uint8)
    stride = (columns + 1) * CELL  # a sample of border on each side, rounded up to whole cells
    samples = (rows * CELL + 2) * stride
    firsts = grids.astype(np.float64)
    firsts[:, :2] -= (grids[:, 2:4] + grids[:, 4:]) / 2
    votes = np.zeros((ORIENTATIONS + 1, rows * CELL * stride), np.int16)
    work, planes = np.empty((3, samples), np.int32), np.empty((2, samples), np.int16)
    _describe(pyramid.pairs, pyramid.layout, firsts, work, planes, votes, votes.view(np.uint64), cells)
    return cells


@kernel
def _describe(
    pairs: np.ndarray,
    layout: np.ndarray,
    grids: np.ndarray,
    work: np.ndarray,
    planes: np.ndarray,
    votes: np.ndarray,
    fours: np.ndarray,
    cells: np.ndarray,
) -> None:
    stride = (cells.shape[2] + 1) * CELL
    for n in range(len(grids)):
        resample(pairs, layout, grids[n], stride, work, planes)
        for plane in range(2):
            for k in range(ORIENTATIONS // 2):
                across = votes[k + ORIENTATIONS // 2]
                _vote(planes[plane], stride, _COSINES[k], _SINES[k], votes[k], across, votes[ORIENTATIONS])
            _pool(fours, plane * PLANE_CHANNELS, cells[n])


@kernel
def _vote(
    plane: np.ndarray,
    stride: int,
    cos: int,
    sin: int,
    along: np.ndarray,
    across: np.ndarray,
    level: np.ndarray,
) -> None:
    """Votes for one direction and the one at right angles to it.

    |parallel| - 1.75 |perpendicular| falls almost linearly from the gradient's size to nothing at 30
    degrees, which is interpolated voting without an arc tangent. It vectorises 16 wide only as one flat
    loop over slices, written with ufuncs: Numba's operators widen integers to 64 bits.
    """
    up, left, middle, right, down = (
        plane[1:],
        plane[stride:],
        plane[stride + 1 :],
        plane[stride + 2 :],
        plane[2 * stride + 1 :],
    )
    c, s, zero, two, four = np.int16(cos), np.int16(sin), np.int16(0), np.int16(2), np.int16(4)
    for i in range(len(along) - 1):
        dx, dy = subtract(right[i], left[i]), subtract(down[i], up[i])
        a = right_shift(absolute(add(multiply(dx, c), multiply(dy, s))), four)
        b = right_shift(absolute(subtract(multiply(dy, c), multiply(dx, s))), four)
        along[i] = maximum(add(subtract(a, add(b, b)), right_shift(b, two)), zero)
        across[i] = maximum(add(subtract(b, add(a, a)), right_shift(a, two)), zero)
        level[i] = middle[i]


@kernel
def _pool(fours: np.ndarray, first: int, cells: np.ndarray) -> None:
    """Sum 4x4 votes. A uint64 holds four neighbours, and one multiplication adds them up."""
    rows, columns = cells.shape[:2]
    stride, ones = np.uint64(columns + 1), np.uint64(0x0001000100010001)
    for row in range(rows):
        for column in range(columns):
            a = np.uint64(row * CELL * (columns + 1) + column)
            b, c, d = a + stride, a + stride + stride, a + stride + stride + stride
            cell, total = cells[row, column, first:], np.uint64(0)
            for k in range(ORIENTATIONS):
                summed = (fours[k, a] + fours[k, b] + fours[k, c] + fours[k, d]) * ones >> np.uint64(51)
                cell[k] = COMPRESS[summed]
                total += summed
            cell[ORIENTATIONS] = COMPRESS[total]
            k = ORIENTATIONS
            cell[k + 1] = (fours[k, a] + fours[k, b] + fours[k, c] + fours[k, d]) * ones >> np.uint64(52)
