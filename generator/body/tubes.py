"""Surfaces made of tubes: runs of elliptical rings, each joined to the next by a band of quads."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...scenes.kernels import kernel
from .skeleton import HELD, PART, mirrored

SIDES = 10  # vertices a ring; the first is at the back, the middle one at the front
_ANGLES = np.linspace(-np.pi, np.pi, SIDES, endpoint=False)


@dataclass(frozen=True)
class Tubes:
    """A description's tubes at rest, as arrays with a row for each ring."""

    name: np.ndarray  # of the ring's tube
    centre: np.ndarray  # (r, 3)
    axes: np.ndarray  # (r, 2, 3) unit vectors: to the front, and across
    radii: np.ndarray  # (r, 2) along those
    outline: np.ndarray  # (r, SIDES, 2) vertices in units of the radii
    openness: np.ndarray  # (r, SIDES) share of the light that reaches each vertex
    level: np.ndarray  # coordinate along the tube, by which shapes and paint are placed
    parts: np.ndarray  # (r, 2) the ring's own part, and the second that it follows
    labels: np.ndarray  # the own part, or HELD
    blend: np.ndarray  # the second part's share
    joined: np.ndarray  # whether a band leads to the next ring
    optional: np.ndarray
    draped: np.ndarray
    carried: np.ndarray

    @classmethod
    def describe(cls, table: dict[str, dict[str, Any]]) -> "Tubes":
        """From a `tubes` table in assets/; body.toml explains the notation."""
        tubes = [_tube(name, entry, False) for name, entry in table.items()]
        tubes += [_tube(name, entry, True) for name, entry in table.items() if mirrored(name) != name]
        return cls(**{key: np.concatenate([tube[key] for tube in tubes]) for key in tubes[0]})

    def named(self, name: str) -> np.ndarray:
        """Which rings belong to the tube `name`. Without a side, a name means both."""
        return np.isin(self.name, [name, f"left_{name}", f"right_{name}"])


def _tube(name: str, entry: dict[str, Any], mirror: bool) -> dict[str, np.ndarray]:
    side = mirrored if mirror else str
    rings, lying = entry["rings"], entry.get("lying", False)
    count = len(rings)
    centre = np.array([ring[:3] for ring in rings], float) * [1, -1 if mirror else 1, 1]
    front = np.tile([0.0, 0.0, 1.0] if lying else [1.0, 0.0, 0.0], (count, 1))
    across = np.cross(np.gradient(centre, axis=0), front)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    circle = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).round(9)
    outline = np.sign(circle) * np.abs(circle) ** (1 - 0.9 * entry.get("square", 0))
    outline /= outline.max(axis=0)
    leftward = across[:, 1:2] * circle[:, 1]
    inward = np.maximum(-np.sign(centre[:, 1:2]) * leftward, 0) if centre[:, 1].any() else np.abs(leftward)
    parts = [[PART[side(part)] for part in (ring[5:7] * 2 or ["pelvis"] * 2)[:2]] for ring in rings]
    return {
        "name": np.full(count, side(name)),
        "centre": centre,
        "axes": np.stack([front, across], axis=1),
        "radii": np.array([ring[3:5] for ring in rings], float),
        "outline": np.tile(outline, (count, 1, 1)),
        "openness": (1 - entry.get("shaded", 0) * inward**2).astype(np.float32),
        "level": centre[:, 0 if lying else 2],
        "parts": np.array(parts),
        "labels": np.where(entry.get("held", False), HELD, np.array(parts)[:, 0]),
        "blend": np.array([ring[7] if len(ring) > 7 else 0.0 for ring in rings]),
        "joined": np.arange(count) < count - 1,
        **{flag: np.full(count, entry.get(flag, False)) for flag in ("optional", "draped", "carried")},
    }


@dataclass(frozen=True)
class Mesh:
    """Several figures in the world, in metres. Figure k owns rings `starts[k]` to `starts[k + 1]`."""

    tubes: Tubes
    rings: np.ndarray  # (m,) the row of `tubes` that each ring was made from
    starts: np.ndarray  # (n + 1,)
    centres: np.ndarray  # (m, 3)
    radii: np.ndarray  # (m,) mean radius
    vertices: np.ndarray  # (m, SIDES, 3)
    normals: np.ndarray  # (m, SIDES, 3) float32

    @classmethod
    def loft(
        cls,
        tubes: Tubes,
        shown: np.ndarray,
        centres: np.ndarray,
        axes: np.ndarray,
        spread: np.ndarray | None = None,
    ) -> "Mesh":
        """Skin the rings that `shown` (n, r) marks, given their centres (m, 3) and radius vectors (m, 2, 3).

        `spread` (m, 3) pulls the two halves of a ring that far apart, as two legs do a skirt.
        """
        rings = np.ascontiguousarray(np.nonzero(shown)[1])
        vertices = np.empty((len(rings), SIDES, 3))
        normals = np.empty(vertices.shape, np.float32)
        spread = np.zeros_like(centres) if spread is None else spread
        _loft(rings, tubes.outline, centres, np.ascontiguousarray(axes), spread, vertices)
        _normals(vertices, tubes.joined[rings], normals)
        starts = np.concatenate([[0], np.cumsum(shown.sum(axis=1))])
        radii = np.sqrt(np.einsum("mij,mij->m", axes, axes) / 2)
        return cls(tubes, rings, starts, centres, radii, vertices, normals)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def owners(self) -> np.ndarray:
        """The figure of each ring."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def span(self, figure: int) -> slice:
        return slice(self.starts[figure], self.starts[figure + 1])

    def triangles(self, figure: int, split: int = 1) -> "Triangles":
        """One figure's surface, with each quad split that many times each way."""
        span, columns = self.span(figure), SIDES * split
        rings = self.rings[span]
        along, around = np.arange((len(rings) - 1) * split + 1) / split, np.arange(columns) / split
        down = np.maximum(1 - np.abs(along[:, None] - np.arange(len(rings))), 0)
        round_ = np.maximum(1 - np.abs((around[:, None] - np.arange(SIDES) + 1) % SIDES - 1), 0)
        vertices, normals = (
            (round_ @ np.tensordot(down, each[span], 1)).reshape(-1, 3)
            for each in (self.vertices, self.normals)
        )
        rows = np.flatnonzero(np.repeat(self.tubes.joined[rings], split))
        here, following = (rows[:, None] * columns + np.roll(np.arange(columns), -k) for k in (0, 1))
        corners = [here, following, here + columns, following, following + columns, here + columns]
        surface = np.stack(
            np.broadcast_arrays(along.clip(0, along[-1] - 0.01)[:, None], around / SIDES, 1), -1
        )
        labels = np.repeat(self.tubes.labels[rings[rows // split]], 2 * columns)
        return Triangles(
            vertices, normals, surface.astype(np.float32), np.stack(corners, -1).reshape(-1, 3), labels
        )


class Triangles(NamedTuple):
    vertices: np.ndarray  # (v, 3)
    normals: np.ndarray  # (v, 3)
    surface: np.ndarray  # (rows, columns, 3): the vertices as `Paint.at` wants them
    faces: np.ndarray  # (f, 3), anticlockwise from outside
    labels: np.ndarray  # (f,) see `Tubes.labels`


@kernel
def _loft(
    rings: np.ndarray,
    outline: np.ndarray,
    centres: np.ndarray,
    axes: np.ndarray,
    spread: np.ndarray,
    vertices: np.ndarray,
) -> None:
    for ring in range(len(rings)):
        for side in range(SIDES):
            front, across = outline[rings[ring], side, 0], outline[rings[ring], side, 1]
            along, length = 0.0, 1e-12
            for k in range(3):
                offset = front * axes[ring, 0, k] + across * axes[ring, 1, k]
                vertices[ring, side, k] = centres[ring, k] + offset
                along += offset * spread[ring, k]
                length += spread[ring, k] * spread[ring, k]
            if along != 0.0:
                pull = along / (0.04 * length**0.5)  # a vertex 4 cm off the middle moves all the way
                pull = 1.0 if pull > 1.0 else -1.0 if pull < -1.0 else pull
                for k in range(3):
                    vertices[ring, side, k] += pull * spread[ring, k]


@kernel
def _normals(vertices: np.ndarray, joined: np.ndarray, normals: np.ndarray) -> None:
    for ring in range(len(vertices)):
        before = ring - 1 if ring > 0 and joined[ring - 1] else ring
        after = ring + 1 if joined[ring] else ring
        # A tube's end may be a point: the ring beside it then says which way is round.
        wide = after if before == ring else before if after == ring else ring
        for side in range(SIDES):
            left, right = (side + SIDES - 1) % SIDES, (side + 1) % SIDES
            ax = vertices[wide, right, 0] - vertices[wide, left, 0]
            ay = vertices[wide, right, 1] - vertices[wide, left, 1]
            az = vertices[wide, right, 2] - vertices[wide, left, 2]
            bx = vertices[after, side, 0] - vertices[before, side, 0]
            by = vertices[after, side, 1] - vertices[before, side, 1]
            bz = vertices[after, side, 2] - vertices[before, side, 2]
            x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
            scale = 1.0 / (x * x + y * y + z * z + 1e-30) ** 0.5
            normals[ring, side, 0] = x * scale
            normals[ring, side, 1] = y * scale
            normals[ring, side, 2] = z * scale
