"""Crops in the INRIA convention: 64x128 pixels, with a person 96 tall in the middle."""

import cv2
import numpy as np

from ...detector.boxes import around, centres, sides
from ...generator.population import Places
from ...scenes import Camera
from ...scenes.footage.clip import scaled
from .crops import CROP_SIZE

_PERSON_PX, _ASPECT = 96, 0.41


def cut_crops(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(n, 128, 64, 3) crops round people's boxes. The frame's edge continues outside it."""
    crops = np.empty((len(boxes), *CROP_SIZE[::-1], 3), np.uint8)
    sizes = (sides(boxes)[:, 1:] / _PERSON_PX * CROP_SIZE).round().clip(1, 4 * max(image.shape)).astype(int)
    for crop, middle, size in zip(crops, centres(boxes) - 0.5, sizes, strict=True):
        corner = (middle - (size - 1) / 2).round()
        shift = np.column_stack([np.eye(2), -corner])
        patch = cv2.warpAffine(
            image, shift, size.tolist(), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
        )
        crop[:] = scaled(patch, CROP_SIZE) if size[1] > CROP_SIZE[1] else cv2.resize(patch, CROP_SIZE)
    return crops


def random_boxes(
    camera: Camera, walkable: np.ndarray | None, tries: int, rng: np.random.Generator
) -> np.ndarray:
    """The boxes of people standing at random pixels, where they could, with their middles in the frame."""
    ground = Places(camera, rng.uniform(0, 1, (tries, 2)) * camera.size, walkable).ground
    feet = camera.project(np.column_stack([ground, np.zeros(len(ground))]))
    heads = camera.heads(feet)
    middles, heights = (heads + feet) / 2, np.hypot(*(heads - feet).T)
    framed = ((middles > 0) & (middles < camera.size)).all(axis=1)
    return around(middles, heights[:, None] * (_ASPECT, 1))[framed]
