"""Which windows to look through: only those that a person standing there could fill.

Windows of one size, lean and stoutness lie on a lattice, a *sheet*, and share their cells. The sheets
are stacked into one *atlas* of cells, which is computed in small *tiles*, and only where a window needs it.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from ...scenes import InputError
from ..features import CELL, COLUMNS
from .perspective import Perspective
from .stance import Stance
from .window import COARSE

TILE = (4, COLUMNS)
"""Rows and columns of cells."""
_SIZE_STEP = 2 ** (1 / 3)
_LEAN_STEP = np.radians(24)
_USUAL_ASPECT, _ASPECT_STEP = 0.38, 1.45
_SHORTEST, _TALLEST = -0.33, 0.2  # ln of a window's size over the usual person's, for an exact camera
_TODDLER, _EYE_LEVEL_M = -0.6, 2.5  # from a low camera, windows for small children add only a few rows
_FOOT_SLACK = 0.1
_MOST_WINDOWS = 400_000
# Cells of a window that between them touch every tile it lies on.
_READS = np.array(
    list(itertools.product(*([*range(0, n - 1, step), n - 1] for n, step in zip(COARSE, TILE, strict=False))))
)


@dataclass(frozen=True, eq=False)
class WindowPlan:
    perspective: Perspective
    windows: Stance
    corners: np.ndarray
    """(windows, 2): the row and column of each window's first cell in the atlas."""
    window_tiles: np.ndarray
    """(windows, k): the tiles that each window reads, with repeats."""
    grids: np.ndarray
    """(tiles, 6) sampling grids."""
    slots: np.ndarray
    """(tiles, 2): each tile's row and column in the atlas, in tiles."""

    @property
    def atlas_tiles(self) -> tuple[int, int]:
        rows, columns = self.slots.max(axis=0) + 1
        return int(rows), int(columns)

    @property
    def smallest(self) -> float:
        return float(self.windows.size.min())

    def tile_bounds(self) -> np.ndarray:
        """(tiles, 4) boxes around the tiles' pixels."""
        ends = np.array(list(itertools.product((0, TILE[1] * CELL), (0, TILE[0] * CELL))))
        corners = self.grids[:, None, :2] + ends @ self.grids[:, 2:].reshape(-1, 2, 2)
        return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)

    @classmethod
    def for_camera(cls, perspective: Perspective, smallest: float) -> "WindowPlan":
        """The plan for people of `smallest` pixels and more."""
        stances, corners, tiles, grids, slots = [], [], [], [], []
        top = count = 0
        for sheet in _sheets(perspective, smallest):
            stance, cells, first = _lattice(perspective, sheet)
            if not len(cells):
                continue
            reads = cells[:, None] + _READS
            used, numbers = np.unique((reads // TILE) @ (1 << 16, 1), return_inverse=True)
            slot = np.column_stack(np.divmod(used, 1 << 16))
            grid = np.tile(first, (len(slot), 1))
            grid[:, :2] += (slot * TILE * CELL)[:, ::-1] @ first[2:].reshape(2, 2)
            stances.append(stance)
            corners.append(cells + np.array([top * TILE[0], 0]))
            tiles.append(numbers.reshape(len(cells), -1) + count)
            grids.append(grid)
            slots.append(slot + np.array([top, 0]))
            top, count = top + slot[:, 0].max() + 1, count + len(slot)
            if sum(map(len, corners)) > _MOST_WINDOWS:
                raise InputError(
                    f"people this small take over {_MOST_WINDOWS:,} windows: raise min_height_px"
                )
        if not stances:
            raise InputError(
                "the camera sees no ground on which a person would be large enough to detect: "
                f"check its height, tilt and units ({perspective.camera.describe()})"
            )
        windows = Stance(np.concatenate([stance.rows for stance in stances]))
        return cls(perspective, windows, *map(np.concatenate, (corners, tiles, grids, slots)))


def _kinds(stance: Stance) -> np.ndarray:
    """(n, 2) lean and stoutness, rounded to their steps."""
    lean = np.arctan2(stance.down[:, 0], stance.down[:, 1]) / _LEAN_STEP
    return np.column_stack([lean, np.log(stance.aspect / _USUAL_ASPECT) / np.log(_ASPECT_STEP)]).round()


def _sheets(perspective: Perspective, smallest: float) -> list[Stance]:
    """For each sheet, its window at the origin."""
    width, height = perspective.camera.size
    pixels = np.stack(np.meshgrid(np.linspace(0, width, 48), np.linspace(0, height, 48)), axis=-1)
    kinds = np.unique(_kinds(perspective.stance_at(pixels.reshape(-1, 2), 1.0)), axis=0)
    count = int(np.log(1.3 * max(min(width, height), 0.6 * height) / smallest) / np.log(_SIZE_STEP)) + 1
    leans, aspects = kinds[:, 0] * _LEAN_STEP, _USUAL_ASPECT * _ASPECT_STEP ** kinds[:, 1]
    postures = np.column_stack([np.sin(leans), np.cos(leans), aspects, 0 * leans])
    sizes = smallest * _SIZE_STEP ** np.arange(count)
    return [Stance.of(np.zeros((1, 4)), posture[None], size) for size in sizes for posture in postures]


def _lattice(perspective: Perspective, sheet: Stance) -> tuple[Stance, np.ndarray, np.ndarray]:
    """A sheet's possible windows, their rows and columns from 0, and the sampling grid at that corner."""
    grid = COARSE.grids(sheet)[0]
    steps = grid[2:].reshape(2, 2)[::-1] * CELL  # pixels for a row and for a column
    width, height = perspective.camera.size
    extent = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ np.linalg.inv(steps)
    ranges = map(np.arange, np.floor(extent.min(axis=0)), np.ceil(extent.max(axis=0)) + 1)
    cells = np.stack(np.meshgrid(*ranges, indexing="ij"), axis=-1).reshape(-1, 2).astype(np.int64)
    middles = cells @ steps
    inside = ((middles >= 0) & (middles <= (width, height))).all(axis=1)
    cells, stance = cells[inside], perspective.stance_at(middles[inside], sheet.size[0])
    misfit, doubt = perspective.misfit(stance, _FOOT_SLACK), min(perspective.camera.size_error, 0.15)
    shortest = _TODDLER if perspective.camera.position[2] < _EYE_LEVEL_M else _SHORTEST
    possible = (misfit > shortest - doubt) & (misfit < _TALLEST + doubt)
    possible &= (_kinds(stance) == _kinds(sheet)).all(axis=1) & perspective.walks(stance)
    cells = cells[possible]
    first = cells.min(axis=0, initial=1 << 20)
    grid[:2] += first @ steps
    return stance.take(np.flatnonzero(possible)), cells - first, grid
