"""How a standing person appears at each place in the frame: which way up, how stout, and how large.

The lens is asked once, for a table of nodes over the frame and around it; all else is read from that.
"""

import numpy as np

from ...scenes import PERSON_HEIGHT_M, Camera
from ...scenes.kernels import kernel
from .stance import CENTRE, DOWN, FEET, LEVEL_ASPECT, SIZE, WIDTH_M, Stance

_DEPTH_M = 0.5
_NODES = 64  # along the frame's longer side
_MARGIN = 0.6  # of that side: feet may be outside the frame
_USUAL_SIZE, _RAY = 4, 5  # a node holds a posture (see `Stance.of`), then these


class Perspective:
    def __init__(self, camera: Camera, walkable: np.ndarray | None = None) -> None:
        """`walkable` masks the frame, at any size, where feet may be. Its edges continue outwards."""
        self.camera = camera
        self.walkable = np.ones((1, 1), np.uint8) if walkable is None else walkable
        self._step, margin = max(camera.size) / _NODES, _MARGIN * max(camera.size)
        nodes = np.dstack(
            np.meshgrid(*(np.arange(-margin, side + margin, self._step) for side in camera.size))
        )
        rays = camera.rays(nodes.clip(0, np.array(camera.size) - 1))
        down, length, depth, width = self._measure(camera.position + 30 * rays)
        size = length + depth
        postures = np.dstack([down, (width / size).clip(0.15, 1.5), length / size / 2])
        postures = np.where(np.isfinite(postures), postures, (0, 1, LEVEL_ASPECT, 0.5))
        places = camera.ground(nodes)
        _, length, depth, _ = self._measure(np.dstack([places, np.full_like(length, PERSON_HEIGHT_M / 2)]))
        sizes = np.nan_to_num(length + depth).clip(0, 1e5)
        self._table = np.dstack([postures, sizes, camera.rays(nodes)])

    def _measure(self, middles_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For people with these middles: the way down, and the pixels that height, depth and width span."""
        away = middles_m - self.camera.position
        heading = np.arctan2(away[..., 1], away[..., 0])
        cos, sin, zero = np.cos(heading), np.sin(heading), np.zeros_like(heading)

        def span(*vector_m: np.ndarray) -> np.ndarray:
            half = np.stack(vector_m, axis=-1) / 20
            return 10 * (self.camera.project(middles_m - half) - self.camera.project(middles_m + half))

        height = span(zero, zero, zero + PERSON_HEIGHT_M)
        depth, width = span(cos * _DEPTH_M, sin * _DEPTH_M, zero), span(sin * WIDTH_M, -cos * WIDTH_M, zero)
        length = np.linalg.norm(height, axis=-1)
        down = height / np.maximum(length, 1e-9)[..., None]
        # Depth adds to the size only as the view steepens: from the side it hides behind the height.
        steepness = np.abs(away[..., 2]) / np.linalg.norm(away, axis=-1)
        return down, length, np.linalg.norm(depth, axis=-1) * steepness**2, np.linalg.norm(width, axis=-1)

    def _look_up(self, boxes: np.ndarray, first: int, count: int) -> np.ndarray:
        out = np.empty((len(boxes), count))
        _read_at_middles(self._table, self._step, boxes, first, out)
        return out

    def stance_of(self, boxes: np.ndarray, size: float = 0.0) -> Stance:
        """The people who fill `boxes`. An upright person's size does not depend on the box's width."""
        boxes = np.ascontiguousarray(boxes, np.float64)
        return Stance.of(boxes, self._look_up(boxes, 0, 4), size)

    def stance_at(self, middles: np.ndarray, size: float) -> Stance:
        """People of one size, centred on (n, 2) pixels."""
        return self.stance_of(np.tile(middles, 2), size)

    def size_at(self, feet: np.ndarray) -> np.ndarray:
        """The size of a usual person who stands at (n, 2) pixels; 0 off the ground."""
        return self._look_up(np.ascontiguousarray(np.tile(feet, 2), np.float64), _USUAL_SIZE, 1)[:, 0]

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
        out = np.empty(len(stance.rows))
        _misfit(self._table, self._step, stance.rows, slack, out)
        return out

    def ground(self, stance: Stance) -> np.ndarray:
        """(n, 2) metres. Near the horizon the feet say little of the distance, and the size decides."""
        out = np.empty((len(stance.rows), 2))
        _ground(self._table, self._step, stance.rows, self.camera.position, out)
        return out


@kernel
def _read(table: np.ndarray, step: float, x: float, y: float, entry: int | np.int64) -> float:
    """Bilinearly, at a pixel. The table's edges continue outwards.

    A constant `entry` is passed as `np.int64`, or Numba would compile this again for each one.
    """
    x, y = x / step + _MARGIN * _NODES, y / step + _MARGIN * _NODES
    x = min(x, table.shape[1] - 1.001) if x > 0 else 0.0
    y = min(y, table.shape[0] - 1.001) if y > 0 else 0.0
    column, row = int(x), int(y)
    x, y = x - column, y - row
    upper = table[row, column, entry] * (1 - x) + table[row, column + 1, entry] * x
    return (
        upper * (1 - y)
        + (table[row + 1, column, entry] * (1 - x) + table[row + 1, column + 1, entry] * x) * y
    )


@kernel
def _read_at_middles(table: np.ndarray, step: float, boxes: np.ndarray, first: int, out: np.ndarray) -> None:
    for i in range(len(boxes)):
        x, y = (boxes[i, 0] + boxes[i, 2]) / 2, (boxes[i, 1] + boxes[i, 3]) / 2
        for k in range(out.shape[1]):
            out[i, k] = _read(table, step, x, y, first + k)


@kernel
def _misfit(table: np.ndarray, step: float, rows: np.ndarray, slack: float, out: np.ndarray) -> None:
    for i in range(len(rows)):
        x, y, dx, dy = rows[i, FEET], rows[i, FEET + 1], rows[i, DOWN] * slack, rows[i, DOWN + 1] * slack
        behind = _read(table, step, x - dx, y - dy, np.int64(_USUAL_SIZE))
        before = _read(table, step, x + dx, y + dy, np.int64(_USUAL_SIZE))
        nearest = min(max(rows[i, SIZE], min(behind, before)), max(behind, before))
        out[i] = np.log(rows[i, SIZE] / max(nearest, 1e-3))


@kernel
def _ground(table: np.ndarray, step: float, rows: np.ndarray, eye: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        x, y, size = rows[i, FEET], rows[i, FEET + 1], rows[i, SIZE]
        usual = _read(table, step, x, y, np.int64(_USUAL_SIZE))
        reach = -eye[2] / _read(table, step, x, y, np.int64(_RAY + 2))
        if not (0.45 * usual < size < 1.6 * usual and 0 < reach < 1e9):
            # As far off as a usual person would have to be to span this angle.
            x, y, turn, level = rows[i, CENTRE], rows[i, CENTRE + 1], 0.0, 0.0
            for k in range(3):
                ray = _read(table, step, x, y, _RAY + k)
                lower = _read(table, step, x + rows[i, DOWN] / 100, y + rows[i, DOWN + 1] / 100, _RAY + k)
                turn, level = turn + (lower - ray) * (lower - ray), level + (k < 2) * ray * ray
            reach = PERSON_HEIGHT_M * np.sqrt(level / turn) / 100
        for k in range(2):
            out[i, k] = eye[k] + reach * _read(table, step, x, y, _RAY + k)
