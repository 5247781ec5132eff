"""A frame in the making, on which sprites are laid."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...scenes import Camera
from ...scenes.geometry.areas import polygon_mask
from ...scenes.kernels import kernel
from .shot import Sprite


class Canvas:
    """The picture, and for each pixel the nearest figure, its part, and its distance.

    `depth` may start with the distances of things in the picture that hide whoever is behind them.
    """

    def __init__(self, image: np.ndarray, depth: np.ndarray | None = None):
        shape = image.shape[:2]
        self.image = image
        self.person, self.part = np.full(shape, -1, np.int16), np.full(shape, -1, np.int8)
        self.depth = np.full(shape, np.inf, np.float32) if depth is None else depth.copy()
        self.touched = np.zeros(shape, np.uint8)

    def lay(self, sprite: Sprite, tone: np.ndarray, blur_px: float, grain: np.ndarray) -> int:
        """Blur the sprite, map its colours by `tone` (3, 4), add `grain`, and blend it in.

        `grain` is a float32 square whose side is a power of two. Returns the pixels covered, hidden or not.
        """
        colour = sprite.colour
        if sprite.samples > 1:
            colour = cv2.resize(colour, None, None, 1 / sprite.samples, 1 / sprite.samples, cv2.INTER_AREA)
        else:
            blur_px = (blur_px**2 + 0.25) ** 0.5  # stands in for the averaging
        if blur_px > 0.3:
            colour = cv2.GaussianBlur(colour, (2 * int(2 * blur_px + 0.6) + 1,) * 2, blur_px)
        (left, top), (height, width) = sprite.corner, colour.shape[:2]
        shown = np.empty((height, width), np.bool_)
        layers = self.person, self.part, self.depth
        covered = _claim(colour, sprite.depth, sprite.part, sprite.figure, left, top, *layers, shown)
        _blend(colour, shown, left, top, tuple(tone.astype(np.float32).flat), grain, self.image, self.touched)
        return covered


def occluder_depth(camera: Camera, occluders: Sequence[np.ndarray]) -> np.ndarray:
    """The distance of each pixel that an occluder covers. One whose foot is off the ground hides everyone."""
    depth = np.full((camera.height, camera.width), np.inf, np.float32)
    for polygon in occluders:
        rows, columns = np.nonzero(polygon_mask([polygon], camera.size))
        # The thing is an upright sheet that stands along the picture's row through its lowest point.
        foot, beside = camera.ground(polygon[polygon[:, 1].argmax()] + np.array([[0, 0], [1, 0]]))
        normal = (beside - foot)[::-1] * (1, -1)
        approach = camera.rays(np.column_stack([columns, rows]))[:, :2] @ normal
        with np.errstate(all="ignore"):
            distance = np.fmax((foot - camera.position[:2]) @ normal / approach, 1e-3)
        depth[rows, columns] = np.minimum(depth[rows, columns], distance)
    return depth


@kernel
def _claim(
    colour: np.ndarray,
    fine_depth: np.ndarray,
    fine_part: np.ndarray,
    figure: int,
    left: int,
    top: int,
    person: np.ndarray,
    part: np.ndarray,
    depth: np.ndarray,
    shown: np.ndarray,
) -> int:
    """Mark as `shown` the sprite's pixels that nothing hides, and label those that it mostly covers."""
    samples = len(fine_depth) // len(colour)
    covered, last = 0, np.float32(0)
    shown[:] = False
    for y in range(colour.shape[0]):
        row = np.uint32(top + y)
        for x in range(colour.shape[1]):
            if colour[y, x, 3] == 0:
                continue
            column = np.uint32(left + x)
            nearest, label = fine_depth[y, x], fine_part[y, x]
            hits = int(nearest < 1e30)
            if samples > 1:
                hits, nearest = 0, np.float32(np.inf)
                for v in range(np.uint32(y * samples), np.uint32((y + 1) * samples)):
                    for u in range(np.uint32(x * samples), np.uint32((x + 1) * samples)):
                        hits += fine_depth[v, u] < 1e30
                        if fine_depth[v, u] < nearest:
                            nearest, label = fine_depth[v, u], fine_part[v, u]
            last = nearest if hits else last
            # Where blur reaches past the figure, the last depth seen serves; without one, anything hides it.
            in_front = last < depth[row, column] if last > 0 else depth[row, column] > 1e30
            solid = 2 * hits + (colour[y, x, 3] > 127) > samples * samples
            covered += solid
            shown[y, x] = in_front
            if solid and in_front:
                person[row, column], part[row, column], depth[row, column] = figure, label, nearest
    return covered


@kernel
def _blend(
    colour: np.ndarray,
    shown: np.ndarray,
    left: int,
    top: int,
    tone: tuple,
    grain: np.ndarray,
    image: np.ndarray,
    touched: np.ndarray,
) -> None:
    """`tone` is a tuple of twelve float32, which unlike an array stays in registers."""
    wrap = len(grain) - 1
    for y in range(colour.shape[0]):
        row = np.uint32(top + y)
        for x in range(colour.shape[1]):
            if not shown[y, x]:
                continue
            column, alpha = np.uint32(left + x), colour[y, x, 3] * np.float32(1 / 255)
            touched[row, column] = 1
            for k in range(3):
                value = tone[4 * k + 3] + grain[np.uint32(row & wrap), np.uint32(column & wrap), k]
                value = alpha * value + (np.float32(1) - alpha) * image[row, column, k] + np.float32(0.5)
                for j in range(3):
                    value += tone[4 * k + j] * colour[y, x, j]
                image[row, column, k] = min(max(np.int32(value), 0), 255)
