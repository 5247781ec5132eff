"""The outlines of things that move against the background plate, and whether the camera itself moves."""

from dataclasses import dataclass

import cv2
import numpy as np

from .plate import background_plate

_WORKING_PIXELS = 640 * 400
_LEAST_CHANGE = 18  # levels of 255
_SHORTEST_PX = 12


@dataclass(frozen=True, eq=False)
class Movers:
    """Shapes that could be one person each. `ends` (n, 2, 2) are the two tips of each long axis, upper first.

    `boxes` (n, 4) are x1 y1 x2 y2, and `widths` (n,) the mean breadth across the axis. All are in pixels.
    """

    ends: np.ndarray
    boxes: np.ndarray
    widths: np.ndarray
    frames: np.ndarray

    def __len__(self) -> int:
        return len(self.widths)


def working_size(size: tuple[int, int]) -> tuple[int, int]:
    """The frame size at which movers are looked for."""
    scale = min(1.0, (_WORKING_PIXELS / (size[0] * size[1])) ** 0.5)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def moving_masks(frames: np.ndarray) -> np.ndarray:
    """(n, h, w) uint8: 1 where each of (n, h, w, 3) frames differs from their plate."""
    plate = background_plate(frames)
    masks = np.empty(frames.shape[:3], np.uint8)
    sparse = plate[::8, ::8] + 4.0
    for frame, mask in zip(frames, masks, strict=True):
        exposure = float(np.median((frame[::8, ::8] + 4.0) / sparse))
        blue, green, red = cv2.split(cv2.absdiff(frame, cv2.convertScaleAbs(plate, alpha=exposure)))
        change = cv2.blur(cv2.max(cv2.max(blue, green), red), (3, 3))
        moving = (change > max(_LEAST_CHANGE, 4 * float(np.median(change[::4, ::4])))).view(np.uint8)
        mask[:] = cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8))
    return masks


def find_movers(frames: np.ndarray) -> Movers:
    """The lone, whole, person-like shapes in (n, h, w, 3) frames of a still camera."""
    found = []
    height, width = frames.shape[1:3]
    for index, mask in enumerate(moving_masks(frames)):
        for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, w, h = cv2.boundingRect(outline)
            if max(w, h) < _SHORTEST_PX or min(x, y, width - x - w, height - y - h) < 1:
                continue
            moments = cv2.moments(outline)
            if (area := moments["m00"]) < 2 * _SHORTEST_PX:
                continue
            angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
            axis = np.array([np.cos(angle), np.sin(angle)]) * (1 if angle >= 0 else -1)
            centre = np.array([moments["m10"], moments["m01"]]) / area
            along = (outline[:, 0] - centre) @ axis
            length = np.ptp(along)
            if 1.8 < length**2 / area < 7 and area > 0.6 * cv2.contourArea(cv2.convexHull(outline)):
                ends = (*(centre + along.min() * axis), *(centre + along.max() * axis))
                found.append((*ends, x, y, x + w - 1, y + h - 1, area / length, index))
    table = np.reshape(found, (-1, 10))
    return Movers(table[:, :4].reshape(-1, 2, 2), table[:, 4:8], table[:, 8], table[:, 9].astype(np.int64))
