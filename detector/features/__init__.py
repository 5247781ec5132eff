"""From pixels to HOG features."""

from .blocks import BLOCK_CHANNELS, hog, normalise_blocks
from .cells import CELL, CHANNELS, COLUMNS, PLANE_CHANNELS, describe
from .novelty import fill, pyramid_of
from .pyramid import Pyramid

__all__ = [
    "BLOCK_CHANNELS",
    "CELL",
    "CHANNELS",
    "COLUMNS",
    "PLANE_CHANNELS",
    "Pyramid",
    "describe",
    "fill",
    "hog",
    "normalise_blocks",
    "pyramid_of",
]
