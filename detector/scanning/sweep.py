"""The sliding window: the coarse stage at every window of the plan, afresh only where the frame changed."""

from functools import partial

import numpy as np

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
        cells = team.apply(lambda grids: describe(pyramid, grids, *TILE), self.plan.grids[tiles])
        rows, columns = self.plan.slots[tiles].T
        self._tiles[rows, :, columns] = cells.reshape(len(cells), TILE[0], TILE[1] * CHANNELS)
        self.features = features_of(self._cells, self._kind)

    def windows(self, which: np.ndarray) -> np.ndarray:
        """(n, features) copies of the numbered windows."""
        return self.features.reshape(-1)[self.origins[which, None] + self.offsets]


class Sweep:
    def __init__(self, plan: WindowPlan, stage: Stage, kind: str) -> None:
        self.plan, self.atlas, self._stage = plan, Atlas(plan, kind), stage
        self._classifier = stage.classifier.relocated(self.atlas.offsets)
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
        atlas, changed, count = self.atlas, self._changes.stale(pyramid), len(self.scores)
        stale, needed = np.flatnonzero(changed[:count]), np.zeros(len(self.plan.grids), np.bool_)
        needed[self.plan.window_tiles.take(stale, axis=0)] = True
        tiles = np.flatnonzero(needed & changed[count:])
        atlas.update(pyramid, tiles, team)
        self._changes.renew(np.concatenate([stale, tiles + count]))
        self.scores[stale] = scores = team.apply(
            partial(self._classifier.score_at, atlas.features), atlas.origins[stale]
        )
        alive = stale[scores > REJECTED]
        offsets = self._stage.offsets_at(atlas.features, atlas.origins[alive], atlas.stride)
        self.boxes[alive] = self.plan.windows.take(alive).boxes_at(offsets)
        return stale
