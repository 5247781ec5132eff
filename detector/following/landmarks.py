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
        self._steps = np.repeat([1, self._width], len(self._points))
        self._points = np.tile(self._points, 2)
        self._expected = self._gradients(plate, np.zeros((1, 2), np.intp))[0]
        self._last = np.zeros(2, np.intp)
        self._usual = 1.0

    def anew(self) -> "Landmarks":
        """A copy that follows a stream of its own."""
        return copy.copy(self)

    def _gradients(self, image: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        gradients = np.empty((len(shifts), len(self._points)), np.float32)
        _gradients(
            image.reshape(-1), 3 * self._points + 1, 3 * self._steps, shifts @ (3, 3 * self._width), gradients
        )
        return gradients

    def _compare(self, image: np.ndarray, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen, scale = self._gradients(image, shifts), self._expected @ self._expected
        contrast = np.sqrt(np.einsum("ij,ij->i", seen, seen) / scale)
        return seen @ self._expected / scale / (contrast + 1e-6), contrast

    def find(self, image: np.ndarray) -> Sighting | None:
        """None if the plate is too plain to say."""
        if len(self._points) < 2 * _FEWEST:
            return None
        matches, contrast = self._compare(image, self._last + _CROSS)
        if matches.argmax() != 0 or matches[0] < 0.7 * self._usual:
            self._last = _SEARCH[self._compare(image, _SEARCH)[0].argmax()]
            matches, contrast = self._compare(image, self._last + _CROSS)
        self._usual += 0.2 * (max(matches[0], 0.5) - self._usual)
        return Sighting((int(self._last[0]), int(self._last[1])), float(matches[0]), float(contrast[0]))


_CROSS = np.array([[0, 0], [-1, 0], [0, -1], [1, 0], [0, 1]])
_SEARCH = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T


@kernel
def _gradients(
    image: np.ndarray, points: np.ndarray, steps: np.ndarray, shifts: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(points)):
        for k in range(len(shifts)):
            at = points[i] + shifts[k]
            change = np.int32(image[np.uint64(at + steps[i])]) - np.int32(image[np.uint64(at - steps[i])])
            out[k, i] = min(max(change, -_STEEPEST), _STEEPEST)
