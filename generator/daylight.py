"""The scene's light, read from the shadows of its real people."""

from collections.abc import Sequence

import numpy as np

from ..scenes import PERSON_HEIGHT_M, Camera
from ..scenes.footage.plate import exposure
from .backgrounds import box_mask
from .render.light import Light

_AZIMUTHS_DEG = np.arange(0, 360, 7.5)
_RADII_M = np.arange(0.4, 4.1, 0.2)
_FEWEST_VIEWS = 10  # of a spot beside people's feet, for its darkness to count
_FAINTEST = 0.06


def measure_light(
    camera: Camera,
    frames: np.ndarray,
    plate: np.ndarray,
    people: Sequence[np.ndarray],
    feet_px: Sequence[np.ndarray],
) -> Light | None:
    """From the direction and the distance at which the ground by people's feet is darker than the plate.

    Each frame has the boxes of its `people`, and some of their feet. None if too few were seen.
    """
    turns = np.radians(_AZIMUTHS_DEG)
    fan = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=-1)[:, None] * _RADII_M[:, None]
    darkness = []
    for frame, boxes, feet in zip(frames, people, feet_px, strict=True):
        mask = box_mask(boxes, camera.size, margin=0.3)
        ground = np.column_stack([camera.ground(feet), np.zeros(len(feet))])
        pixels = np.nan_to_num(camera.project(ground[:, None, None] + fan), nan=-1).round()
        inside = np.asarray(((pixels >= 0) & (pixels < camera.size)).all(axis=-1))
        x, y = np.moveaxis(np.where(inside[..., None], pixels, 0).astype(int), -1, 0)
        ratio = (frame[y, x, 1] + 4.0) / (plate[y, x, 1] + 4.0) / exposure(frame, plate)[1]
        darkness.append(np.ma.masked_where(~inside | (mask[y, x] > 0), 1 - ratio))
    seen = np.ma.concatenate(darkness)
    if len(seen) < 2 * _FEWEST_VIEWS:
        return None
    usual = np.where(seen.count(axis=0) >= _FEWEST_VIEWS, np.ma.median(seen, axis=0).filled(0), 0)
    direction = int(usual.clip(0).sum(axis=1).argmax())
    along = usual[direction]
    if (shadow := float(np.sort(along)[-2])) < _FAINTEST:
        return Light(elevation_deg=70.0, direct=0.2, shadow=0.0)
    length_m = _RADII_M[np.flatnonzero(along > shadow / 2)[-1]] + 0.3  # a shadow's head is thin, and missed
    # Places are only roughly known, so the median understates a narrow shadow.
    shadow = min(1.3 * shadow, 0.7)
    return Light(
        float(_AZIMUTHS_DEG[direction] + 180) % 360,
        round(float(np.degrees(np.arctan2(PERSON_HEIGHT_M, length_m))), 1),
        round(min(0.25 + shadow, 0.8), 2),
        round(shadow, 2),
    )
