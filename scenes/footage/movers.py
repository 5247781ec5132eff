"""The outlines of things that move against the background plate, and whether the camera itself moves."""

from collections.abc import Iterator

import cv2
import numpy as np

from .plate import background_plate, change, exposure

_MOTION_PIXELS = 640 * 400
_LEAST_CHANGE = 18  # levels of 255
_SHORTEST_PX = 14
_SLENDERNESS = (1.5, 9.0)  # length over mean breadth, from a person below the camera to one in profile

# `tips` are the two ends of a shape's long axis and `breadth` its mean extent across it, in pixels.
MOVER = np.dtype([("tips", float, (2, 2)), ("breadth", float), ("frame", np.int64)])


def motion_size(size: tuple[int, int]) -> tuple[int, int]:
    """The frame size at which movers are looked for."""
    step = max(round((size[0] * size[1] / _MOTION_PIXELS) ** 0.5), 1)  # whole steps scale much faster
    return max(size[0] // step, 1), max(size[1] // step, 1)


def find_movers(frames: np.ndarray) -> np.ndarray:
    """The `MOVER`s in (n, h, w, 3) frames of a still camera: shapes that could each be one whole person."""
    plate, found = background_plate(frames), []
    for index, frame in enumerate(frames):
        levels = change(frame, plate, exposure(frame, plate, by_colour=False))
        least = max(_LEAST_CHANGE, 4 * float(np.median(levels[::4, ::4])))
        # The lower level keeps faint clothes, and the higher one parts people from their shadows.
        for level in (least, 2.2 * least):
            mask = cv2.morphologyEx(
                (levels > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
            )
            found += [(tips, breadth, index) for tips, breadth in _slender_shapes(mask)]
    return np.array(found, MOVER)


def mover_lengths(movers: np.ndarray) -> np.ndarray:
    return np.hypot(*(movers["tips"][:, 0] - movers["tips"][:, 1]).T)


def camera_moves(frames: np.ndarray) -> bool:
    """Whether many of (n, h, w, 3) frames show the background somewhere else than the middle one does."""
    if min(frames.shape[1:3]) < 32:
        return False
    frames = frames[:: max(len(frames) // 16, 1)]
    edges = [_edges(frame) for frame in frames]
    middle, moved = edges[len(edges) // 2], 0
    for other in edges:
        cross, own, others = (
            cv2.resize(product, (12, 9), interpolation=cv2.INTER_AREA)
            for product in (other * middle, other * other, middle * middle)
        )
        # People hide some tiles, but a camera that has moved leaves hardly any in place.
        textured = np.minimum(own, others) > 4
        in_place = cross[textured] > 0.5 * np.sqrt(own * others)[textured]
        moved += textured.mean() > 0.25 and in_place.mean() < 0.25
    return bool(moved > 0.3 * len(edges))


def _edges(frame: np.ndarray) -> np.ndarray:
    grey = cv2.pyrDown(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 3)


def _slender_shapes(mask: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    height, width = mask.shape
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(outline)
        if max(w, h) < _SHORTEST_PX or min(x, y, width - x - w, height - y - h) < 1:
            continue
        moments = cv2.moments(outline)
        area = moments["m00"]
        if area < 2 * _SHORTEST_PX or area < 0.55 * cv2.contourArea(cv2.convexHull(outline)):
            continue
        angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
        axis = np.array([np.cos(angle), np.sin(angle)])
        centre = np.array([moments["m10"], moments["m01"]]) / area
        along = (outline[:, 0] - centre) @ axis
        length = float(np.ptp(along))
        if _SLENDERNESS[0] < length**2 / area < _SLENDERNESS[1]:
            yield centre + np.outer([along.min() - 0.5, along.max() + 0.5], axis), area / length
