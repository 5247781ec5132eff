"""A frame in the making, on which sprites are laid."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...scenes import Camera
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
        return _blend(
            *(colour, sprite.depth, sprite.part, sprite.figure, *sprite.corner, tone, grain),
            *(self.image, self.person, self.part, self.depth, self.touched),
        )


def occluder_depth(camera: Camera, occluders: Sequence[np.ndarray]) -> np.ndarray:
    """The distance of each pixel that an occluder covers. One whose foot is off the ground hides everyone."""
    depth = np.full((camera.height, camera.width), np.inf, np.float32)
    for polygon in occluders:
        mask = np.zeros(depth.shape, np.uint8)
        cv2.fillPoly(mask, [np.round(polygon).astype(np.int32)], (1,))
        rows, columns = np.nonzero(mask)
        # The thing is an upright sheet that stands along the picture's row through its lowest point.
        foot, beside = camera.ground(polygon[polygon[:, 1].argmax()] + np.array([[0, 0], [1, 0]]))
        normal = (beside - foot)[::-1] * (1, -1)
        approach = camera.rays(np.column_stack([columns, rows]))[:, :2] @ normal
        with np.errstate(all="ignore"):
            distance = np.fmax((foot - camera.position[:2]) @ normal / approach, 1e-3)
        depth[rows, columns] = np.minimum(depth[rows, columns], distance)
    return depth


@kernel
def _blend(
    colour, fine_depth, fine_part, figure, left, top, tone, grain, image, person, part, depth, touched
):
    samples, wrap = len(fine_depth) // len(colour), len(grain) - 1
    covered, last = 0, np.float32(0)
    for y in range(colour.shape[0]):
        row = np.uint32(top + y)
        for x in range(colour.shape[1]):
            if colour[y, x, 3] == 0:
                continue
            column, hits, nearest, label = np.uint32(left + x), 0, np.float32(np.inf), 0
            for v in range(y * samples, (y + 1) * samples):
                for u in range(x * samples, (x + 1) * samples):
                    z = fine_depth[np.uint32(v), np.uint32(u)]
                    hits += z < 1e30
                    if z < nearest:
                        nearest, label = z, fine_part[np.uint32(v), np.uint32(u)]
            if hits:
                last = nearest
            # Where blur reaches past the figure, the last depth seen serves; without one, anything hides it.
            in_front = last < depth[row, column] if last > 0 else depth[row, column] > 1e30
            solid = 2 * hits + (colour[y, x, 3] > 127) > samples * samples
            covered += solid
            if not in_front:
                continue
            if solid:
                person[row, column], part[row, column], depth[row, column] = figure, label, nearest
            alpha = colour[y, x, 3] / 255
            touched[row, column] = 1
            for k in range(3):
                value = (
                    tone[k, 0] * colour[y, x, 0] + tone[k, 1] * colour[y, x, 1] + tone[k, 2] * colour[y, x, 2]
                )
                value += alpha * (tone[k, 3] + grain[row & wrap, column & wrap, k])
                value += (1 - alpha) * image[row, column, k]
                image[row, column, k] = int(min(max(value + 0.5, 0.0), 255.0))
    return covered
