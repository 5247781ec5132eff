"""Corners of the plate, by which to tell that the camera sways, was moved or is covered."""

import copy
from typing import NamedTuple

import cv2
import numpy as np

from ...scenes.kernels import kernel

REACH = 10
"""The largest sway that is followed, in working pixels."""
_GRID = (18, 24)
_WEAKEST, _FEWEST = 8.0, 30  # grey levels across a corner; corners needed to judge
_STEEPEST = 24  # so that no few bright edges decide
_CROSS = np.array([[0, 0], [-1, 0], [0, -1], [1, 0], [0, 1]])
_SEARCH = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T


class Sighting(NamedTuple):
    shift: tuple[int, int]
    """Where the plate's content lies in the frame, as x and y."""
    match: float
    """The correlation of the corners' gradients there: near 1 for the same view, near 0 for another."""
    contrast: float
    """The strength of those gradients in the frame, over that in the plate."""


class Landmarks:
    def __init__(self, plate: np.ndarray) -> None:
        green = np.ascontiguousarray(plate[..., 1])
        self._width, edge = green.shape[1], REACH + 3
        dx, dy = (cv2.Sobel(green, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
        # A straight edge would match anywhere along itself.
        strength = np.minimum(np.hypot(dx, dy), 255 * np.sqrt(cv2.cornerMinEigenVal(green, 5).clip(0)) * 3)
        rows, columns = ((side - 2 * edge) // parts for side, parts in zip(green.shape, _GRID, strict=True))
        self._points = np.empty(0, np.intp)
        if min(rows, columns) > 0:
            ys, xs = np.ogrid[edge : edge + rows * _GRID[0], edge : edge + columns * _GRID[1]]
            areas = (ys * self._width + xs).reshape(_GRID[0], rows, _GRID[1], columns).swapaxes(1, 2)
            areas = areas.reshape(-1, rows * columns)
            points = areas[np.arange(len(areas)), strength.ravel()[areas].argmax(axis=1)]
            self._points = points[strength.ravel()[points] >= _WEAKEST]
        # In the bytes of a BGR frame: each corner's green, once for each direction.
        self._steps = 3 * np.repeat([1, self._width], len(self._points))
        self._points = 3 * np.tile(self._points, 2) + 1
        self._cross, self._search = (shifts @ (3, 3 * self._width) for shifts in (_CROSS, _SEARCH))
        self._expected = self._gradients(plate, self._cross[:1])[0]
        self._last = len(_SEARCH) // 2
        self._usual = 1.0

    def anew(self) -> "Landmarks":
        """A copy that follows a stream of its own."""
        return copy.copy(self)

    def _gradients(self, image: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        gradients = np.empty((len(shifts), len(self._points)), np.float32)
        _gradients(image.reshape(-1), self._points, self._steps, shifts, gradients)
        return gradients

    def _compare(self, image: np.ndarray, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matches, contrast = np.empty((2, len(shifts)))
        _correlate(self._gradients(image, shifts), self._expected, matches, contrast)
        return matches, contrast

    def find(self, image: np.ndarray) -> Sighting | None:
        """None if the plate is too plain to say."""
        if len(self._points) < 2 * _FEWEST:
            return None
        matches, contrast = self._compare(image, self._search[self._last] + self._cross)
        if matches.argmax() != 0 or matches[0] < 0.7 * self._usual:
            self._last = int(self._compare(image, self._search)[0].argmax())
            matches, contrast = self._compare(image, self._search[self._last] + self._cross)
        self._usual += 0.2 * (max(matches[0], 0.5) - self._usual)
        x, y = _SEARCH[self._last].tolist()
        return Sighting((x, y), float(matches[0]), float(contrast[0]))


@kernel
def _gradients(
    image: np.ndarray, points: np.ndarray, steps: np.ndarray, shifts: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(points)):
        for k in range(len(shifts)):
            at = points[i] + shifts[k]
            change = np.int32(image[np.uint64(at + steps[i])]) - np.int32(image[np.uint64(at - steps[i])])
            out[k, i] = min(max(change, -_STEEPEST), _STEEPEST)


@kernel
def _correlate(seen: np.ndarray, expected: np.ndarray, matches: np.ndarray, contrast: np.ndarray) -> None:
    for k in range(len(seen)):
        cross = own = scale = np.float32(0)
        for i in range(len(expected)):
            cross += seen[k, i] * expected[i]
            own, scale = own + seen[k, i] * seen[k, i], scale + expected[i] * expected[i]
        contrast[k] = np.sqrt(own / scale)
        matches[k] = cross / scale / (contrast[k] + 1e-6)
