"""Real frames without their real people, and the ground that those people showed to be walkable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..scenes import Camera
from ..scenes.footage import scaled
from ..scenes.footage.movers import motion_size
from ..scenes.footage.plate import change, exposure, plate_behind

_MARGIN = np.array([-0.22, -0.08, 0.22, 0.1])  # round a person's box, in its width and height
_FEWEST_VIEWS = 2  # frames that must show a pixel free of people
_BUSY = 0.45  # a pixel that differs from the plate in more of its free views may have a person in the plate
_WALK_RADIUS_M, _WALK_JOIN_M = 0.5, 3.0
_FEWEST_FEET = 8
_NEVER_LEFT = "people who never left were painted out"
_USUAL_COLOUR = 0.06  # share of the feet that must stand on ground of about a colour


class Doubt(NamedTuple):
    """A reason to think that a background still holds someone, and where: x1 y1 x2 y2."""

    why: str
    box: tuple[int, ...]


def box_mask(boxes: np.ndarray, size: tuple[int, int], zoom: float = 1.0, margin: float = 1.0) -> np.ndarray:
    """A uint8 mask of `size` that covers the people in (n, 4) `boxes`, which are multiplied by `zoom`."""
    mask = np.zeros(size[::-1], np.uint8)
    padded = boxes + np.tile(boxes[:, 2:] - boxes[:, :2], 2) * _MARGIN * margin
    for x1, y1, x2, y2 in (padded * zoom).clip(0).astype(int).tolist():
        mask[y1 : y2 + 1, x1 : x2 + 1] = 1
    return mask


def plate_without(frames: np.ndarray, people: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's median over the frames in which none of that frame's boxes covers it, and their number."""
    hidden = np.array([box_mask(boxes, (frames.shape[2], frames.shape[1])) for boxes in people])
    return plate_behind(frames, hidden), len(frames) - hidden.sum(axis=0, dtype=np.uint8)


def paint_out(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`image` with what `mask` covers filled in from its surroundings."""
    if not mask.any():
        return image
    width, height = image.shape[1::-1]
    zoom = min(1, 320 / max(width, height))
    small = max(round(width * zoom), 1), max(round(height * zoom), 1)
    hole = (scaled(mask * np.uint8(255), small) > 0).view(np.uint8)
    filled = cv2.resize(cv2.inpaint(scaled(image, small), hole, 4, cv2.INPAINT_TELEA), (width, height))
    return _blend(filled, image, mask, 3)


def _blend(over: np.ndarray, under: np.ndarray, mask: np.ndarray, feather_px: int) -> np.ndarray:
    """All of `over` where the mask is, fading out beyond it."""
    side = 2 * feather_px + 1
    share = cv2.blur(cv2.dilate(mask, np.ones((side, side), np.uint8)).astype(np.float32), (side, side))
    return cv2.blendLinear(over, under, share, 1 - share)


@dataclass(frozen=True, eq=False)
class Clearing:
    """Frames (n, h, w, 3) of one clip, the boxes of the people in each, and the plate behind them."""

    frames: np.ndarray
    people: Sequence[np.ndarray]
    plate: np.ndarray
    doubts: tuple[Doubt, ...]

    @classmethod
    def of(cls, frames: np.ndarray, people: Sequence[np.ndarray]) -> "Clearing":
        """Where the plate is never seen, as behind someone who never leaves, it is painted in."""
        size = frames.shape[2], frames.shape[1]
        plate, views = plate_without(frames, people)
        # Seldom seen, a place has more likely been missed by the detector than left by its people.
        unseen = (views < min(max(_FEWEST_VIEWS, len(frames) // 6), len(frames))).view(np.uint8)
        plate = paint_out(plate, unseen)
        changed = np.zeros_like(views)
        for frame, boxes in zip(frames, people, strict=True):
            changed += cv2.resize(_changes(frame, plate, 24)[0], size) > box_mask(boxes, size)
        busy = (changed > _BUSY * views) > unseen
        doubts = _regions(unseen, _NEVER_LEFT) + _regions(
            busy.view(np.uint8), "people cover this place too often for it to be seen empty"
        )
        return cls(frames, people, plate, doubts)

    def without(self, still: np.ndarray) -> "Clearing":
        """With more people painted out: (n, 4) boxes of those who are in every frame."""
        mask = box_mask(still, (self.plate.shape[1], self.plate.shape[0]))
        people = [np.concatenate([boxes, still]) for boxes in self.people]
        return Clearing(
            self.frames, people, paint_out(self.plate, mask), self.doubts + _regions(mask, _NEVER_LEFT)
        )

    def emptied(self, index: int) -> np.ndarray:
        """A frame in its own light and with its own noise, but with the plate wherever anything changed."""
        frame, (height, width) = self.frames[index], self.plate.shape[:2]
        changed, gain = _changes(frame, self.plate, 10)
        zoom = changed.shape[1] / width
        people = box_mask(self.people[index], changed.shape[::-1], zoom)
        mask = cv2.morphologyEx(cv2.max(changed, people), cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
        mask = cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST)
        return _blend(cv2.transform(self.plate, gain), frame, mask, round(5 / zoom))


def _changes(frame: np.ndarray, plate: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """A smaller mask of what differs from the plate, and the colour matrix that relights the plate."""
    size = motion_size((frame.shape[1], frame.shape[0]))
    frame, plate = scaled(frame, size), scaled(plate, size)
    levels = change(frame, plate, gains := exposure(frame, plate))
    changed = (levels > max(least, 3 * float(np.median(levels[::4, ::4])))).view(np.uint8)
    return cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)), np.diag(gains)


def _regions(mask: np.ndarray, why: str) -> tuple[Doubt, ...]:
    """A doubt for each patch of the mask that is large enough to be a good part of someone."""
    patches = cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
    least = max(mask.size / 2500, 60)
    return tuple(Doubt(why, (x, y, x + w, y + h)) for x, y, w, h, area in patches if area >= least)


def walked_ground(camera: Camera, feet_px: np.ndarray, plate: np.ndarray) -> np.ndarray | None:
    """A mask of the picture: the ground round the (n, 2) feet seen on it and between those near each other.

    A foot with no others a step or more away is taken for a mistake. None if too few are left.
    """
    ground = camera.ground(feet_px[:: len(feet_px) // 1000 + 1])
    ground = ground[np.isfinite(ground).all(axis=1)]
    apart = np.linalg.norm(ground[:, None] - ground, axis=-1)
    near = (apart > _WALK_RADIUS_M) & (apart < _WALK_JOIN_M)
    trusted = np.flatnonzero(near.sum(axis=1) >= 2)
    if len(trusted) < _FEWEST_FEET:
        return None
    mask = np.zeros(camera.size[::-1], np.uint8)
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    disc = _WALK_RADIUS_M * np.column_stack([np.cos(angles), np.sin(angles)])
    for foot in trusted:
        others = np.intersect1d(np.flatnonzero(near[foot]), trusted)
        for other in others[:: len(others) // 6 + 1]:
            outline = np.concatenate([ground[foot] + disc, ground[other] + disc])
            pixels = camera.project(np.column_stack([outline, np.zeros(len(outline))]))
            if (np.abs(pixels) < 1e5).all():
                cv2.fillConvexPoly(mask, cv2.convexHull(pixels.round().astype(np.int32)), (1,))
    # What people walk behind, such as a parked car, has other colours than the ground under most feet.
    colours = cv2.cvtColor(cv2.blur(plate, (5, 5)), cv2.COLOR_BGR2Lab) // np.array([16, 8, 8], np.uint8)
    feet = camera.project(np.column_stack([ground[trusted], np.zeros(len(trusted))]))
    x, y = feet.clip(0, np.subtract(camera.size, 1)).astype(int).T
    counts = np.zeros((16, 32, 32))
    for offset in np.ndindex(3, 3, 3):
        np.add.at(counts, tuple((colours[y, x] + np.subtract(offset, 1)).clip(0, (15, 31, 31)).T), 1)
    mask &= (counts >= _USUAL_COLOUR * len(trusted))[tuple(np.moveaxis(colours, 2, 0))]
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return mask if mask.any() else None


def with_foreground(camera: Camera, walked: np.ndarray) -> np.ndarray:
    """The mask with all that lies below it in an upright picture: ground too, or it would hide the feet.

    A classifier of crops that never saw anyone on the lawn learns that green means nobody.
    """
    upright = camera.tilt_deg < 60 and abs(camera.roll_deg) < 20
    return np.maximum.accumulate(walked, axis=0) if upright else walked
