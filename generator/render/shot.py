"""What a renderer is given, and what it returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...scenes import Camera
from ..body.paint import Paint
from ..body.tubes import Mesh
from .light import Light

_MARGIN_PX = 4  # room for blur


@dataclass(frozen=True)
class Sprite:
    """One figure alone, in its window of the frame, with `samples` x `samples` values to a pixel."""

    figure: int
    corner: tuple[int, int]  # the window's left and top in the frame
    samples: int
    colour: np.ndarray  # (h, w, 4) uint8 BGRA; all zero off the figure
    depth: np.ndarray  # (h, w) float32 metres from the camera; infinite off the figure
    part: np.ndarray  # (h, w) int8; -1 off the figure


@dataclass(frozen=True)
class Shot:
    """Figures before a camera."""

    mesh: Mesh
    camera: Camera
    light: Light
    smooth_px: float = 100  # smaller figures are supersampled; larger ones have their edges blurred instead

    @cached_property
    def pixels(self) -> np.ndarray:
        """(m, SIDES, 2): the vertices through the lens."""
        return self.camera.project(self.mesh.vertices.reshape(-1, 3)).reshape(len(self.mesh.rings), -1, 2)

    @cached_property
    def _ring_boxes(self) -> np.ndarray:
        by_side = np.ascontiguousarray(self.pixels.swapaxes(0, 1))
        return np.hstack([np.fmin.reduce(by_side), np.fmax.reduce(by_side)])

    def boxes(self, carried: bool = True) -> np.ndarray:
        """(n, 4) x1 y1 x2 y2 round each figure, unclipped. Pixel (i, j) covers i to i + 1 and j to j + 1."""
        rings, starts = self._ring_boxes + 0.5, self.mesh.starts[:-1]
        if not carried:
            rings[self.mesh.tubes.carried[self.mesh.rings]] = np.nan
        return np.hstack([np.fmin.reduceat(rings[:, :2], starts), np.fmax.reduceat(rings[:, 2:], starts)])

    def windows(self) -> Iterator[tuple[int, tuple[int, int], tuple[int, int], int]]:
        """Each figure that is in the frame, farthest first: its number, its window's corner and size, and
        the samples to a pixel's side that its size calls for."""
        boxes = np.nan_to_num(self.boxes(), nan=-1e6)
        low = np.floor(boxes[:, :2] - _MARGIN_PX).clip(0, self.camera.size).astype(int)
        high = np.ceil(boxes[:, 2:] + _MARGIN_PX).clip(0, self.camera.size).astype(int)
        extent = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        samples = (1 + (extent < self.smooth_px) + (extent < self.smooth_px / 4)).tolist()
        away = self.mesh.centres[self.mesh.starts[:-1], :2] - self.camera.position[:2]
        for figure in np.argsort(-np.hypot(*away.T), kind="stable").tolist():
            (left, top), (width, height) = low[figure].tolist(), (high - low)[figure].tolist()
            if width > 0 and height > 0:
                yield figure, (left, top), (width, height), samples[figure]


# A back end: given a shot and a way to each figure's paint, a sprite for each of its windows, in order.
Renderer = Callable[[Shot, Callable[[int], Paint]], Iterator[Sprite]]
