"""Dalal and Triggs's block-normalised HOG, made from the same cells."""

import cv2
import numpy as np

from .cells import CELL, COLUMNS, EXPAND, ORIENTATIONS, describe
from .pyramid import Pyramid

BLOCK_CHANNELS = 4 * ORIENTATIONS
_CLIP = 0.3
_FLAT = 100.0  # keeps the noise of a flat block from being scaled up


def normalise_blocks(cells: np.ndarray, merge: int = 1) -> np.ndarray:
    """L2-Hys blocks of 2x2 brightness cells: (..., rows - 1, columns - 1, 24) uint8.

    Cells are first merged `merge` by `merge`.
    """
    votes = EXPAND[cells[..., :ORIENTATIONS]]
    rows, columns = (side // merge * merge for side in votes.shape[-3:-1])
    merged = [votes[..., y:rows:merge, x:columns:merge, :] for y in range(merge) for x in range(merge)]
    votes = np.mean(merged, axis=0)
    ends = (slice(None, -1), slice(1, None))
    blocks = np.concatenate([votes[..., y, x, :] for y in ends for x in ends], axis=-1)
    blocks /= np.sqrt(np.einsum("...i,...i", blocks, blocks) + _FLAT**2)[..., None]
    np.minimum(blocks, _CLIP, out=blocks)
    blocks *= 510 / np.sqrt(np.einsum("...i,...i", blocks, blocks) + 0.01)[..., None]
    return blocks.clip(0, 255).astype(np.uint8)


def hog(image: np.ndarray) -> np.ndarray:
    """The flat uint8 descriptor of a grey or BGR uint8 image of 16x16 or more, with cells of 8x8 pixels."""
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    strips = np.array([[first * CELL - 0.5, -0.5, 1, 0, 0, 1] for first in range(0, columns, COLUMNS)])
    cells = np.hstack(list(describe(Pyramid.of(grey[..., None]), strips, rows)))[:, :columns]
    return normalise_blocks(cells, merge=2).ravel()
