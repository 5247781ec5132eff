"""How a standing person appears at each place in the frame: which way up, how stout, and how large.

A person's *size* is their extent in pixels along the image of the vertical. With it, any box defines
an upright frame of reference, in which a person looks the same on a tilted, rolled or fisheye camera.
"""

from dataclasses import dataclass

import numpy as np

from ...scenes import PERSON_HEIGHT_M, Camera
from ...scenes.kernels import kernel
from ..boxes import around, centres, sides

_WIDTH_M = 0.62
_DEPTH_M = 0.5
_LEVEL_ASPECT = _WIDTH_M / PERSON_HEIGHT_M
_NODES = 64  # of the tables, along the frame's longer side
_MARGIN = 0.6  # of that side: feet may be outside the frame


@dataclass(frozen=True, eq=False)
class Stance:
    """Upright frames of reference, one for each of n boxes."""

    rows: np.ndarray
    """(n, 12): centre, feet, right, down and usual sides, each x and y; then size and aspect."""

    @classmethod
    def of(cls, middles: np.ndarray, postures: np.ndarray, size: float = 1.0) -> "Stance":
        """From (n, 2) pixels and (n, 4) postures: the way down, aspect, and centre to feet in sizes."""
        rows = np.empty((len(middles), 12))
        _stand(np.concatenate([middles, middles], axis=1, dtype=np.float64), postures, float(size), rows)
        return cls(rows)

    @property
    def centre(self) -> np.ndarray:
        return self.rows[:, 0:2]

    @property
    def feet(self) -> np.ndarray:
        return self.rows[:, 2:4]

    @property
    def axes(self) -> np.ndarray:
        """(n, 4) vectors to the right and down, a size long; the first stretched to even out stoutness."""
        return self.rows[:, 4:8]

    @property
    def down(self) -> np.ndarray:
        return self.rows[:, 6:8]

    @property
    def usual_sides(self) -> np.ndarray:
        """(n, 2) width and height of a usual person's box."""
        return self.rows[:, 8:10]

    @property
    def size(self) -> np.ndarray:
        return self.rows[:, 10]

    @property
    def aspect(self) -> np.ndarray:
        """A usual person's width over their size."""
        return self.rows[:, 11]

    def offsets_to(self, boxes: np.ndarray) -> np.ndarray:
        """(n, 4): how far right and down `boxes` lie in these frames, and the logarithms of their sides."""
        shift = centres(boxes) - self.centre
        axes = self.axes.reshape(-1, 2, 2)
        moves = (axes * shift[:, None]).sum(axis=2) / (axes**2).sum(axis=2)
        return np.column_stack([moves, np.log(sides(boxes) / self.usual_sides)])

    def boxes_at(self, offsets: np.ndarray) -> np.ndarray:
        """The inverse of `offsets_to`."""
        boxes = np.empty((len(offsets), 4))
        _place(self.rows, offsets, boxes)
        return boxes

    def usual_boxes(self) -> np.ndarray:
        return around(self.centre, self.usual_sides)

    def take(self, which: np.ndarray) -> "Stance":
        """The numbered ones."""
        return Stance(self.rows.take(which, axis=0))


class Perspective:
    def __init__(self, camera: Camera, walkable: np.ndarray | None = None) -> None:
        """`walkable` masks the frame, at any size, where feet may be. Its edges continue outwards."""
        self.camera = camera
        self.walkable = np.ones((1, 1), np.uint8) if walkable is None else walkable
        self._step = max(camera.size) / _NODES
        self._margin = _MARGIN * max(camera.size)
        xs, ys = (np.arange(-self._margin, side + self._margin, self._step) for side in camera.size)
        nodes = np.stack(np.meshgrid(xs, ys), axis=-1)
        rays = camera.rays(nodes.clip(0, np.array(camera.size) - 1))
        down, length, depth, width = self._measure(camera.position + 30 * rays)
        size = length + depth
        postures = np.dstack([down, (width / size).clip(0.15, 1.5), length / size / 2])
        self._postures = np.where(np.isfinite(postures), postures, (0, 1, _LEVEL_ASPECT, 0.5))
        places = camera.ground(nodes)
        _, length, depth, _ = self._measure(np.dstack([places, np.full_like(length, PERSON_HEIGHT_M / 2)]))
        self._sizes = np.nan_to_num(length + depth)[..., None].clip(0, 1e5)

    def _measure(self, middles_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For people with these middles: the way down, and the pixels that height, depth and width span."""
        away = middles_m - self.camera.position
        heading = np.arctan2(away[..., 1], away[..., 0])
        cos, sin, zero = np.cos(heading), np.sin(heading), np.zeros_like(heading)

        def span(*vector_m: np.ndarray) -> np.ndarray:
            half = np.stack(vector_m, axis=-1) / 20
            return 10 * (self.camera.project(middles_m - half) - self.camera.project(middles_m + half))

        height = span(zero, zero, zero + PERSON_HEIGHT_M)
        depth, width = span(cos * _DEPTH_M, sin * _DEPTH_M, zero), span(sin * _WIDTH_M, -cos * _WIDTH_M, zero)
        length = np.linalg.norm(height, axis=-1)
        down = height / np.maximum(length, 1e-9)[..., None]
        # Depth adds to the size only as the view steepens: from the side it hides behind the height.
        steepness = np.abs(away[..., 2]) / np.linalg.norm(away, axis=-1)
        return down, length, np.linalg.norm(depth, axis=-1) * steepness**2, np.linalg.norm(width, axis=-1)

    def _look_up(self, table: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        out = np.empty((len(pixels), table.shape[2]))
        _interpolate(table, np.ascontiguousarray((pixels + self._margin) / self._step), out)
        return out

    def stance_at(self, middles: np.ndarray, size: float) -> Stance:
        """People of one size, centred on (n, 2) pixels."""
        return Stance.of(middles, self._look_up(self._postures, middles), size)

    def stance_of(self, boxes: np.ndarray) -> Stance:
        """The people who fill `boxes`. An upright person's size does not depend on the box's width."""
        rows = np.empty((len(boxes), 12))
        _stand(
            np.ascontiguousarray(boxes, np.float64), self._look_up(self._postures, centres(boxes)), 0.0, rows
        )
        return Stance(rows)

    def size_at(self, feet: np.ndarray) -> np.ndarray:
        """The size of a usual person who stands at (n, 2) pixels; 0 off the ground."""
        return self._look_up(self._sizes, feet)[:, 0]

    def walks(self, stance: Stance) -> np.ndarray:
        """Whether each person stands on walkable ground, give or take a step."""
        if self.walkable.size == 1:
            return np.ones(len(stance.rows), np.bool_)
        steps = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])[:, None] * stance.size[:, None] / 10
        shape = np.array(self.walkable.shape[::-1])
        cells = ((stance.feet + steps) / self.camera.size * shape).clip(0, shape - 1).astype(np.intp)
        return self.walkable[cells[..., 1], cells[..., 0]].max(axis=0) > 0

    def misfit(self, stance: Stance, slack: float) -> np.ndarray:
        """ln of each size over the nearest usual one, when feet may be off by `slack` sizes."""
        feet, step = stance.feet, stance.down * slack
        ends = self.size_at(np.concatenate([feet - step, feet + step])).reshape(2, -1)
        nearest = np.minimum(np.maximum(stance.size, np.minimum(*ends)), np.maximum(*ends))
        return np.log(stance.size / np.maximum(nearest, 1e-3))

    def ground(self, stance: Stance) -> np.ndarray:
        """(n, 2) metres. Near the horizon the feet say little of the distance, and the size decides."""
        feet = stance.feet
        places, usual = self.camera.ground(feet), self.size_at(feet)
        far = ~((stance.size < 1.6 * usual) & (stance.size > 0.45 * usual) & np.isfinite(places[:, 0]))
        if far.any():
            rays = self.camera.rays(
                np.stack([stance.centre[far], stance.centre[far] + stance.down[far] / 100])
            )
            angle = np.linalg.norm(rays[1] - rays[0], axis=1) * 100
            away = PERSON_HEIGHT_M * np.linalg.norm(rays[0, :, :2], axis=1) / angle
            places[far] = self.camera.position[:2] + rays[0, :, :2] * away[:, None]
        return places


@kernel
def _stand(boxes: np.ndarray, postures: np.ndarray, given_size: float, rows: np.ndarray) -> None:
    """A size is `given_size` plus that of the box, read from the side that lies along the person."""
    for i in range(len(rows)):
        x, y, aspect, reach = postures[i, 0], postures[i, 1] + 1e-9, postures[i, 2], postures[i, 3]
        length = np.sqrt(x * x + y * y)
        x, y = x / length, y / length
        wide, high = np.sqrt(x * x + y * y * aspect * aspect), np.sqrt(y * y + x * x * aspect * aspect)
        size = (
            given_size
            + (boxes[i, 2] - boxes[i, 0]) / wide * x * x
            + (boxes[i, 3] - boxes[i, 1]) / high * y * y
        )
        row, across = rows[i], size * aspect / _LEVEL_ASPECT
        row[0], row[1] = (boxes[i, 0] + boxes[i, 2]) / 2, (boxes[i, 1] + boxes[i, 3]) / 2
        row[2], row[3] = row[0] + x * size * reach, row[1] + y * size * reach
        row[4], row[5], row[6], row[7] = y * across, -x * across, x * size, y * size
        row[8], row[9], row[10], row[11] = wide * size, high * size, size, aspect


@kernel
def _place(rows: np.ndarray, offsets: np.ndarray, boxes: np.ndarray) -> None:
    for i in range(len(boxes)):
        for k in range(2):
            middle = rows[i, k] + rows[i, 4 + k] * offsets[i, 0] + rows[i, 6 + k] * offsets[i, 1]
            half = rows[i, 8 + k] * np.exp(offsets[i, 2 + k]) / 2
            boxes[i, k], boxes[i, 2 + k] = middle - half, middle + half


@kernel
def _interpolate(table: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(places)):
        x = min(places[i, 0], table.shape[1] - 1.001) if places[i, 0] > 0 else 0.0
        y = min(places[i, 1], table.shape[0] - 1.001) if places[i, 1] > 0 else 0.0
        column, row = int(x), int(y)
        x, y = x - column, y - row
        for k in range(table.shape[2]):
            upper = table[row, column, k] * (1 - x) + table[row, column + 1, k] * x
            lower = table[row + 1, column, k] * (1 - x) + table[row + 1, column + 1, k] * x
            out[i, k] = upper * (1 - y) + lower * y
