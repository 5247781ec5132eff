"""The hierarchy of 19 parts, and forward kinematics. The body's axes are x forward, y left, z up."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np


def read_asset(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[2] / "assets" / name).read_text(encoding="utf-8"))


def mirrored(name: str) -> str:
    """The name of the same thing on the body's other side."""
    if name.startswith("left_"):
        return name.replace("left_", "right_", 1)
    return name.replace("right_", "left_", 1)


def _both_sides(table: dict[str, list]) -> dict[str, tuple[str, list[float]]]:
    whole = {}
    for name, (part, x, y, z) in table.items():
        whole[name] = (part, [x, y, z])
        if mirrored(name) != name:
            whole[mirrored(name)] = (mirrored(part), [x, -y, z])
    return whole


BODY = read_asset("body.toml")
_PARTS, _KEYPOINTS = _both_sides(BODY["parts"]), _both_sides(BODY["keypoints"])

PARTS = tuple(_PARTS)  # parents come before their children
PART = {name: index for index, name in enumerate(PARTS)}
HELD = len(PARTS)  # stands for a part where a bag in the hand or an umbrella is seen
PARENTS = np.array([PART.get(parent, -1) for parent, _ in _PARTS.values()])
JOINTS = np.array([place for _, place in _PARTS.values()])  # (19, 3) at rest, in statures
KEYPOINTS = tuple(_KEYPOINTS)
KEYPOINT_PARTS = np.array([PART[part] for part, _ in _KEYPOINTS.values()])
KEYPOINT_OFFSETS = np.array([place for _, place in _KEYPOINTS.values()]) - JOINTS[KEYPOINT_PARTS]

_BONES = JOINTS - np.where(PARENTS[:, None] >= 0, JOINTS[PARENTS], 0)
_CHAINS = np.eye(len(PARTS))  # [part, k] is 1 where k is the part itself or one of its ancestors
for _part in range(1, len(PARTS)):
    _CHAINS[_part] += _CHAINS[PARENTS[_part]]
_GENERATIONS = [np.flatnonzero(_CHAINS.sum(1) == depth) for depth in range(2, int(_CHAINS.sum(1).max()) + 1)]


def rotation(angles_deg: np.ndarray) -> np.ndarray:
    """Matrices (..., 3, 3) from (..., 3) angles: the swing of a hanging limb forwards, to the left, and
    its twist about its own length (anticlockwise from above)."""
    radians = np.radians(np.moveaxis(angles_deg, -1, 0))
    (cp, cr, ct), (sp, sr, st) = np.cos(radians), np.sin(radians)
    rows = (
        *(cp * ct - sp * sr * st, -cp * st - sp * sr * ct, -sp * cr),
        *(cr * st, cr * ct, -sr),
        *(sp * ct + cp * sr * st, cp * sr * ct - sp * st, cp * cr),
    )
    return np.stack(rows, axis=-1).reshape(*angles_deg.shape, 3)


def turn(heading_deg: np.ndarray) -> np.ndarray:
    """Matrices (n, 3, 3) that turn x to each heading, anticlockwise about the vertical."""
    return rotation(np.asarray(heading_deg)[:, None] * [0.0, 0.0, 1.0])


def orientations(angles_deg: np.ndarray) -> np.ndarray:
    """A pose: each part's orientation (n, 19, 3, 3) in the body's axes, from its angles to its parent."""
    result = rotation(angles_deg)
    for parts in _GENERATIONS:
        result[:, parts] = result[:, PARENTS[parts]] @ result[:, parts]
    return result


def joint_positions(sizes: np.ndarray, pose: np.ndarray | None = None) -> np.ndarray:
    """Joints (n, 19, 3) of bodies whose parts are scaled by `sizes` (n, 19, 3); at rest without a pose."""
    bones = _BONES * sizes[:, np.maximum(PARENTS, 0)]
    if pose is not None:
        bones[:, 1:] = (pose[:, PARENTS[1:]] @ bones[:, 1:, :, None])[..., 0]
    return _CHAINS @ bones
