"""Regions of the picture: the walkable area, occluders and zones, and the ground that a camera sees."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .camera import Camera

_SMALLEST_PERSON_PX = 8


def inside(polygons: Iterable[np.ndarray], points: ArrayLike) -> np.ndarray:
    """Whether each of (n, 2) points lies in, or on the edge of, any of the (m, 2) polygons."""
    places = np.asarray(points, float).reshape(-1, 2).tolist()
    found = np.zeros(len(places), bool)
    for polygon in polygons:
        outline = np.asarray(polygon, np.float32)
        found |= np.array([cv2.pointPolygonTest(outline, place, False) >= 0 for place in places], bool)
    return found


def polygon_mask(polygons: Iterable[np.ndarray], size: tuple[int, int], zoom: float = 1.0) -> np.ndarray:
    """A uint8 picture of `size` that is 1 in the (m, 2) polygons, once they are multiplied by `zoom`."""
    mask = np.zeros(size[::-1], np.uint8)
    for polygon in polygons:  # filled together, they would cancel where they overlap
        cv2.fillPoly(mask, [np.round(polygon * zoom).astype(np.int32)], (1,))
    return mask


def rescaled(pixels: ArrayLike, size: tuple[int, int], new_size: tuple[int, int]) -> np.ndarray:
    """Where (..., 2) pixels of a frame of `size` lie once it is stretched to `new_size`."""
    pixels = np.asarray(pixels, float)
    return pixels if size == new_size else (pixels + 0.5) * np.divide(new_size, size) - 0.5


def pixel_grid(size: tuple[int, int], steps: int) -> np.ndarray:
    """(steps * steps, 2) pixels from corner to corner of a frame."""
    columns, rows = (np.linspace(0, side - 1, steps) for side in size)
    return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


def check_sees_people(camera: Camera) -> None:
    """Refuse a camera in whose picture nobody could stand, or be large enough to see."""
    feet = pixel_grid(camera.size, 40)
    if not np.isfinite(camera.ground(feet)).any():
        raise InputError(f"the camera sees no ground ({camera.describe()}); tilt is positive downwards")
    if not (np.hypot(*(camera.heads(feet) - feet).T) >= _SMALLEST_PERSON_PX).any():
        raise InputError(
            f"nobody would be even {_SMALLEST_PERSON_PX} pixels tall to this camera ({camera.describe()}); "
            "is its height in metres?"
        )
