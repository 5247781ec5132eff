"""The sliding window: the coarse stage at every window of the plan, afresh only where the frame changed."""

import numpy as np

from ...scenes.kernels import kernel
from ..boosting import REJECTED
from ..boxes import around, centres, sides
from ..features import CHANNELS, Pyramid, describe
from .changes import Changes
from .plan import TILE, WindowPlan
from .stage import Stage, features_of
from .team import ALONE, Team
from .window import COARSE

WINDOW_TOLERANCE, TILE_TOLERANCE = 0.1, 0.04
"""The share of a window's person, and of a tile, that may change before it is computed again."""
_ROWS = COARSE.rows
_SIFTED = 16  # rounds, after which few of the windows that are left will leave


class Atlas:
    """The cells of all windows of a plan."""

    def __init__(self, plan: WindowPlan, kind: str) -> None:
        self.plan, self._kind = plan, kind
        rows, columns = plan.atlas_tiles
        self._tiles = np.zeros((rows, TILE[0], columns, TILE[1] * CHANNELS), np.uint8)
        self._cells = self._tiles.reshape(rows * TILE[0], -1, CHANNELS)
        self.features = features_of(self._cells, kind)
        _, width, channels = self.features.shape
        self.stride = width * channels
        self.origins = plan.corners @ (self.stride, channels)
        """Where each window starts in the flattened `features`."""
        self.offsets = (
            np.arange(COARSE.rows)[:, None] * self.stride + np.arange(COARSE.columns * channels)
        ).ravel()
        """Where each of a window's features lies from there."""

    def update(self, pyramid: Pyramid, tiles: np.ndarray | slice = slice(None), team: Team = ALONE) -> None:
        cells = team.apply(lambda grids: describe(pyramid, grids, TILE[0]), self.plan.grids[tiles])
        rows, columns = self.plan.slots[tiles].T
        self._tiles[rows, :, columns] = cells.reshape(len(cells), TILE[0], TILE[1] * CHANNELS)
        self.features = features_of(self._cells, self._kind)

    def windows(self, which: np.ndarray) -> np.ndarray:
        """(n, features) copies of the numbered windows."""
        out = np.empty((len(which), len(self.offsets)), np.uint8)
        words = self.features.reshape(-1).view(np.uint64)
        _copy(words, self.origins[which], self.stride, out.view(np.uint64))
        return out


class Sweep:
    def __init__(self, plan: WindowPlan, stage: Stage, kind: str) -> None:
        self.plan, self.atlas, self._stage = plan, Atlas(plan, kind), stage
        self._early = stage.classifier[:_SIFTED].relocated(self.atlas.offsets)
        self._late = stage.classifier[_SIFTED:]
        bodies = plan.windows.usual_boxes()
        regions = np.concatenate([around(centres(bodies), sides(bodies) * 1.15), plan.tile_bounds()])
        tolerated = np.repeat([WINDOW_TOLERANCE, TILE_TOLERANCE], [len(bodies), len(plan.grids)])
        self._changes = Changes(plan.perspective.camera.size, regions, tolerated)
        self.scores = np.full(len(bodies), REJECTED)
        self.boxes = np.zeros((len(bodies), 4))
        """Each window's guess at its person's box, unless it was rejected."""

    def forget(self) -> None:
        self._changes.forget()

    def update(self, pyramid: Pyramid, team: Team = ALONE) -> np.ndarray:
        """Score again the windows whose pixels changed, and return their numbers."""
        atlas, due, count = self.atlas, self._changes.stale(pyramid), len(self.scores)
        _spare_unread(due, self.plan.window_tiles)
        regions = due.nonzero()[0]
        self._changes.renew(regions)
        stale = regions[: regions.searchsorted(count)]
        atlas.update(pyramid, regions[len(stale) :] - count, team)
        self.scores[stale] = scores = team.apply(self._score, stale)
        alive = stale[scores > REJECTED]
        offsets = self._stage.offsets_at(atlas.features, atlas.origins[alive], atlas.stride)
        self.boxes[alive] = self.plan.windows.take(alive).boxes_at(offsets)
        return stale

    def _score(self, windows: np.ndarray) -> np.ndarray:
        scores = self._early.score_at(self.atlas.features, self.atlas.origins[windows])
        left = (scores > REJECTED).nonzero()[0]
        scores[left] = self._late.score_rows(self.atlas.windows(windows[left]), scores[left])
        return scores


@kernel
def _spare_unread(due: np.ndarray, window_tiles: np.ndarray) -> None:
    """`due` marks the windows and then the tiles. Unmark the tiles that no marked window reads."""
    count = len(window_tiles)
    read = np.zeros(len(due) - count, np.bool_)
    for window in range(count):
        for k in range(window_tiles.shape[1] if due[window] else 0):
            read[window_tiles[window, k]] = True
    for tile in range(len(read)):
        due[count + tile] &= read[tile]


@kernel
def _copy(words: np.ndarray, origins: np.ndarray, stride: int, out: np.ndarray) -> None:
    """Windows, eight bytes at a time. `origins` and `stride` count bytes."""
    run = out.shape[1] // _ROWS
    for i in range(len(origins)):
        for row in range(_ROWS):
            source, target = np.uint64((origins[i] + row * stride) >> 3), np.uint64(row * run)
            for k in range(np.uint64(run)):
                out[i, target + k] = words[source + k]
