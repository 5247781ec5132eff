"""The contact sheet: a data set at a glance."""

from itertools import islice

import cv2
import numpy as np

from .dataset import Dataset
from .labels import Sample

_WIDTH_PX = 1536
_PALETTE = np.vstack([np.zeros((1, 3)), np.random.default_rng(3).integers(60, 256, (255, 3))]).astype(
    np.uint8
)


def contact_sheet(dataset: Dataset) -> np.ndarray:
    """Frames from all through the set with their boxes; or positives, their part maps, and negatives."""
    if dataset.settings.format == "crops":
        shard = dataset.shard(0)
        crops = list(islice(shard.crops(), 72))
        parts, negatives = [_PALETTE[crop.parts] for crop in crops[:24]], islice(shard.negatives(), 48)
        groups = [crop.image for crop in crops], parts, [negative.image for negative in negatives]
        return np.vstack([_grid(group, 24) for group in groups if group])
    each = -(-6 // dataset.shard_count)
    shards = np.unique(np.linspace(0, dataset.shard_count - 1, 6).astype(int)).tolist()
    samples = (sample for number in shards for sample in islice(dataset.shard(number).samples(), each))
    return _grid([_boxed(sample) for sample in islice(samples, 6)], 3)


def _boxed(sample: Sample) -> np.ndarray:
    height, width = sample.image.shape[:2]
    zoom = _WIDTH_PX / 3 / max(width, height)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    image = cv2.resize(sample.image, size, interpolation=cv2.INTER_AREA)
    for label in sample.labels:
        x1, y1, x2, y2 = (round(value * zoom) for value in label.full_box)
        cv2.rectangle(image, (x1 - 1, y1 - 1), (x2, y2), (80, 255, 80))
    return image


def _grid(images: list[np.ndarray], columns: int) -> np.ndarray:
    images = images + [np.zeros_like(images[0])] * (-len(images) % columns)
    return np.vstack([np.hstack(images[start : start + columns]) for start in range(0, len(images), columns)])
