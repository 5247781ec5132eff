"""What a renderer is given, and what it returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...scenes import Camera
from ...scenes.kernels import kernel
from ..body.paint import Paint
from ..body.tubes import SIDES, Mesh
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
    def boxes(self) -> np.ndarray:
        """(n, 4) x1 y1 x2 y2 round each figure, unclipped. Pixel (i, j) covers i to i + 1 and j to j + 1."""
        return _bound(self.pixels, self.mesh.starts, ~self.mesh.tubes.carried[self.mesh.rings]) + 0.5

    @cached_property
    def extents(self) -> np.ndarray:
        """`boxes`, with what each figure carries."""
        return _bound(self.pixels, self.mesh.starts, np.ones(len(self.pixels), bool)) + 0.5

    def windows(self) -> Iterator[tuple[int, tuple[int, int], tuple[int, int], int]]:
        """Each figure that is in the frame, farthest first: its number, its window's corner and size, and
        the samples to a pixel's side that its size calls for."""
        boxes = np.nan_to_num(self.extents, nan=-1e6)
        low = np.floor(boxes[:, :2] - _MARGIN_PX).clip(0, self.camera.size).astype(int)
        high = np.ceil(boxes[:, 2:] + _MARGIN_PX).clip(0, self.camera.size).astype(int)
        extent = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        samples = (1 + (extent < self.smooth_px) + (extent < self.smooth_px / 4)).tolist()
        away = self.mesh.centres[self.mesh.starts[:-1], :2] - self.camera.position[:2]
        for figure in np.argsort(-np.hypot(*away.T), kind="stable").tolist():
            (left, top), (width, height) = low[figure].tolist(), (high - low)[figure].tolist()
            if width > 0 and height > 0:
                yield figure, (left, top), (width, height), samples[figure]


@kernel
def _bound(pixels: np.ndarray, starts: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """A box round each figure's `counted` rings; NaN if the lens sees none of their vertices."""
    boxes = np.full((len(starts) - 1, 4), np.nan)
    for figure in range(len(boxes)):
        x1, y1, x2, y2 = np.inf, np.inf, -np.inf, -np.inf
        for ring in range(np.uint64(starts[figure]), np.uint64(starts[figure + 1])):
            for side in range(SIDES if counted[ring] else 0):
                x, y = pixels[ring, side, 0], pixels[ring, side, 1]
                x1, y1 = x if x < x1 else x1, y if y < y1 else y1
                x2, y2 = x if x > x2 else x2, y if y > y2 else y2
        if x1 <= x2:
            boxes[figure] = x1, y1, x2, y2
    return boxes


# A back end: given a shot and a way to each figure's paint, a sprite for each of its windows, in order.
Renderer = Callable[[Shot, Callable[[int], Paint]], Iterator[Sprite]]
