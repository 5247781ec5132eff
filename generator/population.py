"""Who is in a frame, and where they stand."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from ..scenes import PERSON_HEIGHT_M, Camera, InputError
from ..scenes.kernels import kernel
from .body.gait import Gaits
from .body.people import Crowd, People
from .body.skeleton import PARTS, joint_positions
from .body.strides import Strides

MAX_PEOPLE = 1000  # in one frame
SMALLEST_PX = 20
_CANDIDATES = 8192
_NEAREST_M = 0.6  # from the lens to anyone's head, and twice that to their middle
ELBOW_ROOM_M = 0.62  # between two people side by side


@dataclass(frozen=True, eq=False)
class Population:
    """The mix of people. The `silhouette` look is the paper's: one plain body, walking, in one flat tone."""

    look: Literal["clothed", "silhouette"] = "clothed"
    count: tuple[int, int] = (4, 16)  # the fewest and most in a frame
    heights_m: tuple[float, float] = (1.55, 1.92)  # of adults
    children: float = 0.05  # shares of people
    standing: float = 0.27  # shares of groups
    running: float = 0.03
    in_company: float = 0.42
    crowds: float = 0.07  # five to ten people
    textures: tuple[np.ndarray, ...] = field(default=(), repr=False)  # BGR pictures to cut clothes from
    motions: np.ndarray | None = field(default=None, repr=False)  # poses (k, 19, 3, 3) in place of the gait
    strides: Strides | None = field(default=None, repr=False)  # the same for a clip

    def __post_init__(self) -> None:
        if self.look not in ("clothed", "silhouette"):
            raise InputError(f"unknown look {self.look!r}; choose clothed or silhouette")
        if not 0 <= self.count[0] <= self.count[1] <= MAX_PEOPLE:
            raise InputError(f"the people in a frame must number from 0 to {MAX_PEOPLE}, the fewest first")
        if not 0.5 <= self.heights_m[0] <= self.heights_m[1] <= 2.5:
            raise InputError("people's heights must lie between 0.5 and 2.5 m, the shortest first")
        for name in ("children", "standing", "running", "in_company", "crowds"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"the share of {name} must lie between 0 and 1")

    @cached_property
    def _room_m(self) -> float:
        """Captured motion may fling the limbs further than walking does."""
        if self.motions is None:
            return ELBOW_ROOM_M
        joints = joint_positions(np.full((len(self.motions), len(PARTS), 3), self.heights_m[1]), self.motions)
        return max(ELBOW_ROOM_M, 2 * float((np.abs(joints[..., :2]) - (0.2, 0)).max()) + 0.1)

    def individuals(self, pace: np.ndarray, rng: np.random.Generator) -> tuple[People, Gaits]:
        """A person for each `pace` (see `Gaits.draw`), and their manner."""
        if self.look == "silhouette":
            return People.plain(np.full(len(pace), PERSON_HEIGHT_M)), Gaits.natural(len(pace))
        people = People.draw(len(pace), rng, self.heights_m, self.children, len(self.textures))
        return people, Gaits.draw(people, pace, rng)

    def pace(self, rng: np.random.Generator) -> float:
        chance = rng.random()
        return (
            0.0 if chance < self.standing else 2.0 if chance > 1 - self.running else rng.uniform(0.65, 1.15)
        )

    def crowd(self, places: "Places", count: int, rng: np.random.Generator) -> Crowd:
        """Up to `count` people, alone and in groups; fewer if the ground has no room for them."""
        return self.crowd_at(self.spots(places, count, rng), rng)

    def spots(self, places: "Places", count: int, rng: np.random.Generator) -> np.ndarray:
        """Rows of x, y, heading in radians, and pace."""
        spots = np.zeros((0, 4))
        for _ in range(8):
            wanted: list[tuple[float, ...]] = []
            while len(wanted) < count - len(spots):
                wanted += self._group(places.ground[rng.integers(len(places.ground))], rng)
            candidates = np.reshape(wanted, (-1, 4))
            spots = _keep_apart(spots, candidates[places.admit(candidates[:, :2])], self._room_m)[:count]
            if len(spots) == count:
                break
        return spots

    def crowd_at(self, spots: np.ndarray, rng: np.random.Generator) -> Crowd:
        people, gaits = self.individuals(spots[:, 3], rng)
        pose, lift = gaits.pose(rng.random(len(spots)))
        if self.motions is not None:
            pose, lift = self.motions[rng.integers(len(self.motions), size=len(spots))], 0 * lift
        return Crowd(people, pose, spots[:, :2], np.degrees(spots[:, 2]) % 360, lift)

    def _group(self, place: np.ndarray, rng: np.random.Generator) -> list[tuple[float, ...]]:
        """The members' spots."""
        (x, y), heading, pace = place.tolist(), rng.uniform(0, 2 * math.pi), self.pace(rng)
        chance = rng.random() if self.look == "clothed" else 1.0
        size = rng.integers(5, 11) if chance < self.crowds else 2 + (rng.random() < 0.3)
        members = [(x, y, heading, pace)]
        for member in range(1, size if chance < max(self.in_company, self.crowds) else 1):
            if size > 3:
                ahead = rng.normal(0, 1.1)
                aside = rng.normal(0, 1.0)
                turned = rng.normal(0, 0.3 if pace else 1.5)
            elif pace == 0 and chance < self.in_company / 2:  # talking, face to face
                ahead, aside = rng.uniform(0.7, 1.0), (member - 1.3) * 0.9
                turned = math.atan2(-aside, 0.4 - ahead)
            else:
                aside = (3 - 2 * member) * (self._room_m + rng.uniform(0, 0.23))
                ahead, turned = rng.normal(0, 0.2), rng.normal(0, 0.08)
            cos, sin = math.cos(heading), math.sin(heading)
            members.append(
                (x + ahead * cos - aside * sin, y + ahead * sin + aside * cos, heading + turned, pace)
            )
        return members


def _keep_apart(settled: np.ndarray, candidates: np.ndarray, room_m: float) -> np.ndarray:
    """`settled`, and each candidate who touches nobody before them. A person's room is a row of three discs
    along their heading, as long as their stride."""
    spots = np.concatenate([settled, candidates])
    reach = (0.04 + 0.2 * spots[:, 3:]) * [-1, 0, 1]
    xs, ys = spots[:, :1] + np.cos(spots[:, 2:3]) * reach, spots[:, 1:2] + np.sin(spots[:, 2:3]) * reach
    kept = np.ones(len(spots), bool)
    _drop_touching(xs, ys, len(settled), room_m, kept)
    return spots[kept]


@kernel
def _drop_touching(xs: np.ndarray, ys: np.ndarray, first: int, room_m: float, kept: np.ndarray) -> None:
    for one in range(first, len(kept)):
        for other in range(one):
            nearest = np.inf
            for i in range(3):
                for j in range(3):
                    nearest = min(
                        nearest, (xs[one, i] - xs[other, j]) ** 2 + (ys[one, i] - ys[other, j]) ** 2
                    )
            if kept[other] and nearest < room_m**2:
                kept[one] = False
                break


class Places:
    """The ground on which people may stand: `ground` (k, 2) metres is a sample of it, even over the picture.

    `feet_px` gives the sample instead. `walkable` is a mask of the picture, at any size, where feet may be;
    its edges continue outside the frame.
    """

    def __init__(self, camera: Camera, feet_px: np.ndarray | None = None, walkable: np.ndarray | None = None):
        self._camera, self._walkable = camera, walkable
        ground = camera.ground(_scatter(camera) if feet_px is None else np.reshape(feet_px, (-1, 2)))
        self.ground = ground[self.admit(ground)]
        if not len(self.ground):
            where = "the ground" if walkable is None else "the walkable ground"
            raise InputError(
                f"nobody fits on {where} that this camera sees, at {SMALLEST_PX} pixels or more "
                f"({camera.describe()})"
            )

    def admit(self, ground: np.ndarray) -> np.ndarray:
        """Whether a person could be drawn at each of (k, 2) places."""
        points = np.zeros((3, len(ground), 3))
        points[..., :2], points[..., 2] = ground, [[0], [1.0], [1.9]]
        pixels = self._camera.project(points)
        fits = np.isfinite(pixels).all(axis=(0, 2))
        away = np.linalg.norm(points - self._camera.position, axis=-1)
        fits &= (away.min(axis=0) > _NEAREST_M) & (away[1] > 2 * _NEAREST_M)
        if not self._camera.lens.fisheye:
            fits &= self._camera.to_camera(points)[..., 2].min(axis=0) > _NEAREST_M
        if self._walkable is not None:
            shape = np.array(self._walkable.shape[::-1])
            cells = (
                ((np.nan_to_num(pixels[0]) + 0.5) / self._camera.size * shape).clip(0, shape - 1).astype(int)
            )
            fits &= self._walkable[cells[:, 1], cells[:, 0]] > 0
        return fits


@lru_cache(8)
def _scatter(camera: Camera) -> np.ndarray:
    """Feet all over the frame and a little beyond, where people are large enough and partly in it."""
    size = np.array(camera.size)
    feet = np.random.default_rng(0).uniform((-0.06, -0.06), (1.06, 1.3), (_CANDIDATES, 2)) * size
    heads, chests, waists = (camera.heads(feet, share * PERSON_HEIGHT_M) for share in (1, 0.7, 0.4))
    shown = [((-0.01 * size < each) & (each < 1.01 * size)).all(axis=1) for each in (chests, waists)]
    # Seen from overhead, a person has breadth but no height.
    away = np.hypot(*(camera.ground(feet) - camera.position[:2]).T)
    breadth = 0.5 * camera.lens.focal_px[0] / np.hypot(away, camera.position[2] - 1.2)
    extent = np.maximum(np.hypot(*(heads - feet).T), breadth)
    # The little ground just before a low camera takes much of the picture, but holds few of the people.
    far_enough = np.linspace(0, 1, len(feet)) * extent**2 < (0.5 * size[1]) ** 2
    return feet[(shown[0] | shown[1]) & (extent >= SMALLEST_PX) & far_enough & (extent < 1.4 * size.max())]
