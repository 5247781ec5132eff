"""The sliding window: the coarse stage at every window of the plan, afresh only where the frame changed."""

import cv2
import numpy as np

from ...scenes.kernels import kernel
from ..boosting import REJECTED
from ..features import CHANNELS, Pyramid, describe
from .plan import TILE, WindowPlan
from .stage import Stage, features_of
from .window import COARSE

_WATCHED_LEVEL = 2
_BRIGHTNESS_CHANGE, _NOVELTY_CHANGE = 10, 40  # in the mean of 4x4 pixels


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

    def update(self, pyramid: Pyramid, tiles: np.ndarray | slice = slice(None)) -> None:
        cells = describe(pyramid, self.plan.grids[tiles], *TILE)
        rows, columns = self.plan.slots[tiles].T
        self._tiles[rows, :, columns] = cells.reshape(len(cells), TILE[0], TILE[1] * CHANNELS)
        self.features = features_of(self._cells, self._kind)

    def windows(self, which: np.ndarray) -> np.ndarray:
        """(n, features) copies of the numbered windows."""
        return self.features.reshape(-1)[self.origins[which, None] + self.offsets]


class Sweep:
    def __init__(self, plan: WindowPlan, stage: Stage, kind: str) -> None:
        self.atlas, self._stage = Atlas(plan, kind), stage
        self._classifier = stage.classifier.relocated(self.atlas.offsets)
        self._bounds = plan.tile_bounds() / (1 << _WATCHED_LEVEL)
        self._seen: np.ndarray | None = None
        self.scores = np.full(len(plan.corners), REJECTED)
        self.boxes = np.zeros((len(plan.corners), 4))
        """Each window's guess at its person's box, unless it was rejected."""

    def forget(self) -> None:
        self._seen = None

    def update(self, pyramid: Pyramid) -> None:
        atlas = self.atlas
        stale = self._stale_tiles(pyramid)
        atlas.update(pyramid, np.flatnonzero(stale))
        touched = np.empty(len(self.scores), np.bool_)
        _any_of(stale, atlas.plan.window_tiles, touched)
        windows = np.flatnonzero(touched)
        self.scores[windows] = scores = self._classifier.score_at(atlas.features, atlas.origins[windows])
        windows = windows[scores > REJECTED]
        offsets = self._stage.offsets_at(atlas.features, atlas.origins[windows], atlas.stride)
        self.boxes[windows] = atlas.plan.windows.take(windows).boxes_at(offsets)

    def _stale_tiles(self, pyramid: Pyramid) -> np.ndarray:
        """Which tiles cover a pixel that has changed since it last counted as changed, however slowly."""
        now = pyramid.levels[min(_WATCHED_LEVEL, len(pyramid.levels) - 1)].view(np.uint16)[..., 0]
        if self._seen is None:
            self._seen = now.copy()
            rows, columns = now.shape
            low = np.floor(self._bounds[:, :2]).clip(0, (columns - 1, rows - 1)).astype(np.intp)
            high = np.ceil(self._bounds[:, 2:]).clip(1, (columns, rows)).astype(np.intp)
            xs, ys = np.stack([low, high]).transpose(2, 0, 1)
            self._corners = (ys[:, None] * (columns + 1) + xs).reshape(4, -1)
            return np.ones(len(self._bounds), np.bool_)
        changed = np.empty(now.shape, np.uint8)
        _note_changes(now.reshape(-1), self._seen.reshape(-1), changed.reshape(-1))
        a, b, c, d = cv2.integral(changed).reshape(-1)[self._corners]
        return a + d > b + c


@kernel
def _note_changes(now: np.ndarray, seen: np.ndarray, changed: np.ndarray) -> None:
    for i in range(len(now)):
        new, old = np.int32(now[i]), np.int32(seen[i])
        brightness, novelty = abs((new & 255) - (old & 255)), abs((new >> 8) - (old >> 8))
        differs = (brightness > _BRIGHTNESS_CHANGE) | (novelty > _NOVELTY_CHANGE)
        changed[i], seen[i] = differs, new if differs else old


@kernel
def _any_of(flags: np.ndarray, groups: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(groups)):
        found = False
        for j in range(groups.shape[1]):
            found |= flags[np.uint64(groups[i, j])]
        out[i] = found
