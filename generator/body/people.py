"""Individuals: their build and clothes, and their skinned surface in a pose."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...scenes.kernels import kernel
from .catalogue import Catalogue, Outfits, Rows
from .fabrics import BUILT_IN
from .skeleton import (
    BODY,
    JOINTS,
    KEYPOINT_OFFSETS,
    KEYPOINT_PARTS,
    PART,
    PARTS,
    joint_positions,
    read_asset,
    turn,
)
from .tubes import Mesh, Tubes

_LEGS = [PART[name] for name in PARTS if name.endswith(("thigh", "shank"))]
_SHOULDERS = [PART["left_shoulder"], PART["right_shoulder"]]
_HEM_RANGE = 0.1  # of stature, between the shortest and the longest coat or skirt of a kind
_CHILD_HEIGHTS_M = (1.05, 1.5)


@cache
def wardrobe() -> Catalogue:
    return Catalogue(Tubes.describe(BODY["tubes"]), read_asset("clothes.toml"))


@cache
def _rumples() -> np.ndarray:
    """Small changes (k, rings, 3) to the shape of each ring, so that no outline is quite smooth."""
    tubes = wardrobe().tubes
    loose = (tubes.radii[:, 0] > 0.02) & ~tubes.named("head") & ~tubes.named("foot")
    return np.random.default_rng(0).normal(0, 0.007, (61, len(loose), 3)) * loose[:, None]


@dataclass(frozen=True)
class People(Rows):
    """What stays the same about n people as they move."""

    heights_m: np.ndarray  # (n,) stature
    sizes: np.ndarray  # (n, 19, 3) metres to a unit of body.toml, for each part and axis
    outfits: Outfits

    def __len__(self) -> int:
        return len(self.heights_m)

    @classmethod
    def plain(cls, heights_m: np.ndarray) -> "People":
        """Unclothed bodies of exactly the described proportions."""
        heights_m = np.asarray(heights_m, float)
        outfits = wardrobe().draw(np.zeros(len(heights_m), int), np.random.default_rng(0))
        outfits.amounts[:] = np.arange(len(wardrobe().item)) == wardrobe().item["bare"]
        outfits.folds[:] = 0
        return cls(heights_m, heights_m[:, None, None] * np.ones((len(PARTS), 3)), outfits)

    @classmethod
    def draw(
        cls,
        count: int,
        rng: np.random.Generator,
        adult_heights_m: tuple[float, float] = (1.55, 1.92),
        children: float = 0.0,
        textures: int = 0,
    ) -> "People":
        """Random men, women and a share of `children`, dressed in the user's `textures` if there are any."""
        woman, child = rng.random(count) < 0.47, rng.random(count) < children
        heights = np.interp(
            np.where(woman, rng.beta(2, 4, count), rng.beta(4, 2.8, count)), (0, 1), adult_heights_m
        )
        heights = np.where(child, rng.uniform(*_CHILD_HEIGHTS_M, count), heights)
        youth = child * (1.7 - heights) / 0.6
        weight = np.minimum(rng.gamma(2, 0.26, count) - 0.35, 1.6) * np.where(child, 0.4, 1)

        sizes = np.ones((count, len(PARTS), 3))
        sizes[:, :, :2] *= rng.normal(1.0, 0.045, (count, 1, 1)) + 0.06 * youth[:, None, None]
        sizes[:, _LEGS, 2] *= (rng.normal(0.975, 0.03, count) - 0.08 * youth)[:, None]
        sizes[:, PART["head"]] *= (rng.normal(1.02, 0.04, count) + 0.28 * youth + 0.02 * woman)[:, None]
        sizes[:, PART["neck"], 2] *= rng.uniform(0.5, 1.0, count)
        sizes[:, _SHOULDERS, 1] *= (rng.normal(1, 0.04, count) - 0.1 * woman + 0.12 * weight)[:, None]
        rest = joint_positions(sizes)[:, :, 2]
        head, foot = PART["head"], PART["left_foot"]
        stature = rest[:, head] + sizes[:, head, 2] * (1 - JOINTS[head, 2]) - rest[:, foot] + JOINTS[foot, 2]
        sizes *= (heights / stature)[:, None, None]
        return cls(heights, sizes, _dress(woman, child, weight, textures, rng))

    def wearing(self, item: str) -> np.ndarray:
        return self.outfits.amounts[:, wardrobe().item[item]] != 0


def _dress(
    woman: np.ndarray, child: np.ndarray, weight: np.ndarray, textures: int, rng: np.random.Generator
) -> Outfits:
    item, colour = wardrobe().item, wardrobe().colour
    outfits = wardrobe().draw(woman.astype(int), rng)
    outfits.amounts[:, item["bare"]] = 1
    outfits.amounts[:, item["woman"]] = woman & ~child
    outfits.amounts[:, item["heavy"]] = weight
    colours = outfits.colours
    colours[:, colour["features"]] *= colours[:, colour["skin"]] / 170
    matching = (outfits.amounts[:, item["suit"]] > 0) & (rng.random(len(woman)) < 0.7)
    colours[matching, colour["top"]] = colours[matching, colour["bottom"]]
    for slot in (colour["top"], colour["bottom"]) if textures else ():
        outfits.tiles[:, slot, 0] = BUILT_IN + rng.integers(textures, size=len(woman))
        colours[:, slot] = [[0], [255]]
    return outfits


@dataclass(frozen=True)
class Crowd(Rows):
    """People at one instant."""

    people: People
    pose: np.ndarray  # (n, 19, 3, 3) each part's orientation in the body's axes
    ground: np.ndarray  # (n, 2) metres: the point below the pelvis
    heading_deg: np.ndarray  # (n,) anticlockwise from the world's x axis
    lift_m: np.ndarray  # (n,) of the lowest point above the ground: 0 unless running

    def skin(self) -> tuple[Mesh, np.ndarray]:
        """The clothed surfaces in the world, and the 17 keypoints (n, 17, 3)."""
        people, tubes = self.people, wardrobe().tubes
        pose = turn(self.heading_deg)[:, None] @ self.pose
        rest, joints = joint_positions(people.sizes), joint_positions(people.sizes, pose)
        joints[..., :2] += self.ground[:, None]

        shown = wardrobe().shown(people.outfits)
        owners, rings = np.nonzero(shown)
        own, second = (owners * len(PARTS) + tubes.parts[:, k].take(rings) for k in (0, 1))
        frames = _tailor(people.outfits, owners, rings, people.sizes.reshape(-1, 3).take(own, 0))
        frames[:, 0] += rest.reshape(-1, 3).take(own, 0)
        shifts = (joints - (pose @ rest[..., None])[..., 0]).reshape(-1, 3)
        moved, apart = _carry(frames, own, second, tubes.blend[rings], pose.reshape(-1, 3, 3), shifts)
        spread = apart * 0.5 * tubes.draped[rings, None]

        mesh = Mesh.loft(tubes, shown, moved[:, 0].copy(), moved[:, 1:], spread)
        lowest = np.minimum.reduceat(mesh.vertices[..., 2].ravel(), mesh.starts[:-1] * mesh.vertices.shape[1])
        rise = self.lift_m - lowest
        mesh.vertices[..., 2] += rise[owners, None]
        mesh.centres[:, 2] += rise[owners]
        local = KEYPOINT_OFFSETS * people.sizes[:, KEYPOINT_PARTS]
        keypoints = joints[:, KEYPOINT_PARTS] + (pose[:, KEYPOINT_PARTS] @ local[..., None])[..., 0]
        keypoints[..., 2] += rise[:, None]
        return mesh, keypoints


def _tailor(outfits: Outfits, owners: np.ndarray, rings: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each clothed ring at rest (m, 3, 3): its centre from its part's joint, and its two radius vectors."""
    tubes, slot = wardrobe().tubes, wardrobe().colour["top"]
    shape = np.tensordot(outfits.amounts, wardrobe().shapes, 1)
    shape += _rumples()[outfits.tiles[:, slot, 2] % len(_rumples())] * outfits.folds[:, slot, None, None]
    shape = shape.reshape(-1, 3).take(owners * len(tubes.level) + rings, 0)
    offsets = (tubes.centre - JOINTS[tubes.parts[:, 0]]).take(rings, 0)
    offsets[:, 0] += shape[:, 0]
    offsets[:, 2] += (_HEM_RANGE * tubes.draped * tubes.blend)[rings] * outfits.hems[owners, 0]
    radii = (tubes.radii.take(rings, 0) + shape[:, 1:]) * sizes[:, :1]
    frames = np.empty((len(rings), 3, 3))
    frames[:, 0], frames[:, 1:] = offsets * sizes, tubes.axes.take(rings, 0) * radii[..., None]
    return frames


@kernel
def _carry(
    frames: np.ndarray,
    own: np.ndarray,
    second: np.ndarray,
    blend: np.ndarray,
    turns: np.ndarray,
    shifts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each ring as its `own` part moves it and, by the share `blend`, its `second`. Also (m, 3): from where
    the first part would put its centre to where the second would."""
    moved, apart = np.empty_like(frames), np.empty((len(frames), 3))
    for ring in range(len(frames)):
        one, other = own[ring], second[ring] if blend[ring] else own[ring]
        for row in range(3):
            before = after = 0.0
            for k in range(3):
                by_one, by_other = (0.0, 0.0) if row else (shifts[one, k], shifts[other, k])
                for j in range(3):
                    by_one += turns[one, k, j] * frames[ring, row, j]
                    by_other += turns[other, k, j] * frames[ring, row, j]
                moved[ring, row, k] = by_one + blend[ring] * (by_other - by_one)
                before, after = before + frames[ring, row, k] ** 2, after + moved[ring, row, k] ** 2
                if not row:
                    apart[ring, k] = by_other - by_one
            # Averaging two rotations shortens a radius, which would pinch knees and elbows.
            for k in range(3 if row and blend[ring] else 0):
                moved[ring, row, k] *= np.sqrt(before / (after + 1e-18))
    return moved, apart
