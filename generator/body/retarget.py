"""Captured motion as poses of the 19 parts.

Only the directions of bones are carried over, so a skeleton's rest pose, units and up axis do not matter.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...scenes import InputError
from .bvh import Capture, read_bvh
from .skeleton import JOINTS, PARENTS, PART, PARTS, turn
from .strides import Strides

_ENDS = {"hand": "hand|wrist", "foot": "foot|ankle"}
_LIMBS = {"hand": ("upper_arm", "forearm", "hand"), "foot": ("thigh", "shank", "foot")}
_POSES_A_FILE = 400


def read_motions(paths: Sequence[str | Path]) -> np.ndarray:
    """Poses for `Population.motions`, from BVH files and folders of them."""
    return np.concatenate([each[:: -(-len(each) // _POSES_A_FILE)].copy() for each in _read_all(paths)])


def read_strides(paths: Sequence[str | Path]) -> Strides:
    """The same files' strides, for `Population.strides`."""
    strides = Strides.join([Strides.cut(each) for each in _read_all(paths)])
    if not len(strides.lengths):
        raise InputError(
            f"{', '.join(map(str, paths))}: nobody takes two whole steps, as people in a clip must"
        )
    return strides


def _read_all(paths: Sequence[str | Path]) -> Iterator[np.ndarray]:
    for path in map(Path, paths):
        found = (file for file in path.glob("[!.]*") if file.suffix.lower() == ".bvh")
        if not (files := sorted(found) if path.is_dir() else [path]):
            raise InputError(f"{path}: holds no .bvh files")
        yield from map(read_poses, files)


def read_poses(path: str | Path) -> np.ndarray:
    """A BVH file's poses (frames, 19, 3, 3), facing along x, less any calibration pose at its start."""
    capture = read_bvh(path)
    try:
        with np.errstate(divide="raise", invalid="raise"):
            poses = _retarget(capture)
    except LookupError as error:
        raise InputError(f"{path}: the skeleton has no {error.args[0]}") from None
    except FloatingPointError:
        raise InputError(f"{path}: the skeleton has a limb, hips or shoulders of no length") from None
    if len(poses) > 10:
        change = np.abs(np.diff(poses, axis=0)).mean(axis=(1, 2, 3))
        jumps = np.flatnonzero(change[:3] > 3 * np.percentile(change[3:], 95) + 0.005)
        poses = poses[jumps[-1] + 1 :] if len(jumps) else poses
    return poses


def _find(capture: Capture, pattern: str, what: str) -> int:
    for index, name in enumerate(capture.names):
        words = re.sub(r"^.*:|^bip\d*", "", name.lower())  # without a rig's prefix
        if re.fullmatch(pattern, re.sub(r"[^a-z]", "", words)):
            return index
    raise LookupError(what)


def _match(capture: Capture) -> dict[str, int]:
    """The capture's joint for each limb's parts and the head: hands and feet by name, the rest by descent."""
    joints = {"head": _find(capture, "head", "joint named head")}
    for side in ("left", "right"):
        for end, names in _ENDS.items():
            mark = f"({side}|{side[0]})"
            joint = _find(capture, f"{mark}({names})|({names}){mark}", f"joint named for the {side} {end}")
            for part in reversed(_LIMBS[end]):
                if joint < 0:
                    raise LookupError(f"{side} {part.replace('_', ' ')}")
                joints[f"{side}_{part}"], joint = joint, capture.parents[joint]
                while joint >= 0 and re.search("roll|twist", capture.names[joint].lower()):
                    joint = capture.parents[joint]
    return joints


def _retarget(capture: Capture) -> np.ndarray:
    joints = _match(capture)
    tall = (capture.positions[:, joints["head"]] - capture.positions[:, joints["left_foot"]]).mean(axis=0)
    up = np.eye(3)[np.abs(tall).argmax()] * np.sign(tall[np.abs(tall).argmax()])
    upright = _frame(np.roll(up, 1), up).T
    points = capture.positions @ upright.T
    at = {name: points[:, joint] for name, joint in joints.items()}

    poses = np.zeros((len(points), len(PARTS), 3, 3))
    hips, shoulders = (_unit(at[f"left_{part}"] - at[f"right_{part}"]) for part in ("thigh", "upper_arm"))
    spine = at["left_upper_arm"] + at["right_upper_arm"] - at["left_thigh"] - at["right_thigh"]
    poses[:, PART["pelvis"]] = _frame(hips, spine)
    poses[:, PART["abdomen"]] = _frame(hips + shoulders, spine)
    poses[:, PART["chest"]] = chest = _frame(shoulders, spine)
    # The head is taken to look straight ahead on average.
    head = upright @ capture.rotations[:, joints["head"]]
    left, _, right = np.linalg.svd((head.swapaxes(1, 2) @ chest).mean(axis=0))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    poses[:, PART["neck"]], poses[:, PART["head"]] = chest, head @ left @ right

    for part in range(PART["head"] + 1, len(PARTS)):
        name, parent = PARTS[part], poses[:, PARENTS[part]]
        poses[:, part] = parent
        if name.endswith(("upper_arm", "forearm", "thigh", "shank")):
            child = int(np.flatnonzero(part == PARENTS)[0])
            poses[:, part] = _swing(parent, JOINTS[child] - JOINTS[part], at[PARTS[child]] - at[name])
        elif name.endswith("foot") and joints[name] in capture.parents:
            toe = _unit(points[:, capture.parents.index(joints[name])] - at[name])
            # The bone's slope in a foot that is flat, as it is when lowest.
            slope = np.median(toe[at[name][:, 2] <= np.percentile(at[name][:, 2], 30), 2])
            poses[:, part] = _swing(parent, np.array([np.sqrt(max(1 - slope**2, 0)), 0, slope]), toe)
    heading = np.degrees(np.arctan2(-hips[:, 0], hips[:, 1]))
    return turn(-heading)[:, None] @ poses


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _frame(left: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Matrices whose columns are forward, left and `up`."""
    forward = _unit(np.cross(left, up := _unit(up)))
    return np.stack([forward, np.cross(up, forward), up], axis=-1)


def _swing(parent: np.ndarray, bone: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`parent` (n, 3, 3), turned the shortest way until it carries `bone` (3,) along `wanted` (n, 3)."""
    start = parent @ _unit(bone)
    # Two reflections: in the plane across the start, then in that across the direction half way.
    for normal in (start, _unit(start + _unit(wanted) + 1e-9)):
        parent = parent - 2 * normal[:, :, None] * (normal[:, None] @ parent)
    return parent
