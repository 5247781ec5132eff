"""The colour of each point of a figure's surface.

A point is named by its fractional ring, counted from the figure's first, and its turn from the back.
"""

from dataclasses import dataclass

import numpy as np

from ...scenes.kernels import kernel
from .fabrics import TILE, creases

_COLUMNS_PER_ROW = 6  # even, so that the two halves of a patch meet


@dataclass(frozen=True)
class Paint:
    """Which of an outfit's colours lies where, and what they are: see `Outfits`."""

    slots: np.ndarray  # (rings * detail, columns) uint8
    levels: np.ndarray  # (rings,)
    colours: np.ndarray
    tiles: np.ndarray
    folds: np.ndarray
    patterns: np.ndarray
    texels: np.ndarray  # of a tile, to a unit of level and to a turn

    def at(self, surface: np.ndarray) -> np.ndarray:
        """BGRA uint8 (h, w, 4) for (h, w, 3) float32 of ring, turn and light. A negative ring is clear."""
        colour = np.zeros((*surface.shape[:2], 4), np.uint8)
        _dye(
            *(surface.reshape(-1, 3), self.slots, self.levels, self.colours, self.tiles, self.folds),
            *(self.patterns, self.texels, creases(), colour.view("<u4").ravel()),
        )
        return colour


def lay_patches(
    rings: np.ndarray,
    levels: np.ndarray,
    patches: np.ndarray,
    reach: np.ndarray,
    worn: np.ndarray,
    hems: np.ndarray,
    detail: int,
) -> np.ndarray:
    """`Paint.slots` from the patches (k, 8) of the items `worn`, in order, on the rings they `reach`.

    A patch is its low and high level; its colour; its centre and its half widths at both ends, in half turns;
    its item; and how far that item's entry in `hems` moves its low edge.
    """
    slots = np.zeros((len(levels) * detail, _COLUMNS_PER_ROW * detail), np.uint8)
    _lay(rings, levels, patches, reach, worn, hems, slots)
    return slots


@kernel
def _lay(
    rings: np.ndarray,
    levels: np.ndarray,
    patches: np.ndarray,
    reach: np.ndarray,
    worn: np.ndarray,
    hems: np.ndarray,
    slots: np.ndarray,
) -> None:
    detail, columns = len(slots) // len(levels), slots.shape[1]
    for patch in range(len(patches)):
        item, slot = int(patches[patch, 6]), np.uint8(patches[patch, 2])
        low, high = patches[patch, 0] + patches[patch, 7] * hems[item], patches[patch, 1]
        for ring in range(len(levels) - 1 if worn[item] else 0):
            if not reach[patch, rings[ring]]:
                continue
            rise = levels[ring + 1] - levels[ring] if reach[patch, rings[ring + 1]] else 0.0
            for step in range(detail):
                share = (levels[ring] + rise * (step + 0.5) / detail - low) / (high - low)
                if 0 <= share <= 1:
                    half = patches[patch, 4] + (patches[patch, 5] - patches[patch, 4]) * share
                    near = np.uint32(max(1 + patches[patch, 3] - half, 1.0) * columns / 2 + 0.5)
                    far = np.uint32(min(1 + patches[patch, 3] + half, 2.0) * columns / 2 + 0.5)
                    row = slots[ring * detail + step]
                    for column in range(near, far):
                        row[column] = slot
                    for column in range(np.uint32(columns - far), np.uint32(columns - near)):
                        row[column] = slot


@kernel
def _dye(
    surface: np.ndarray,
    slots: np.ndarray,
    levels: np.ndarray,
    colours: np.ndarray,
    tiles: np.ndarray,
    folds: np.ndarray,
    patterns: np.ndarray,
    texels: np.ndarray,
    crease_tiles: np.ndarray,
    colour: np.ndarray,
) -> None:
    detail, columns = len(slots) // len(levels), slots.shape[1]
    down, around = texels[0], texels[1]
    for point in range(len(surface)):
        along, turn, light = surface[point, 0], surface[point, 1], surface[point, 2]
        if along < 0:
            continue
        slot, ring = slots[np.uint32(along * detail), np.uint32(turn * columns)], np.uint32(along)
        level = levels[ring] + (levels[np.uint32(ring + 1)] - levels[ring]) * (along - ring)
        pattern, offset = np.uint32(tiles[slot, 0]), np.uint32(tiles[slot, 2])
        y = np.uint32((int((level + 10) * down) + offset // TILE) & (TILE - 1))
        x = np.uint32((int(turn * around) + offset) & (TILE - 1))
        crease = folds[slot] * crease_tiles[np.uint32(tiles[slot, 1]), y, x]
        gain = light * (1 + 0.42 * crease)
        sheen = light * 18 * crease  # shows creases on black cloth too
        packed = 255 << 24
        for k in range(3):
            value = colours[slot, 0, k]
            if pattern:
                value += (colours[slot, 1, k] - value) * patterns[pattern, y, x, k]
            packed |= min(max(int(value * gain + sheen), 0), 255) << 8 * k
        colour[point] = packed
