"""Reading BVH motion capture files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...scenes import InputError
from ...scenes.files import read_text

MAX_BYTES = 128 << 20
MAX_JOINTS = 1000
MAX_POSES = 2000  # of a longer recording, this many frames are kept, evenly spread


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Capture:
    """A skeleton through time, in the file's own axes and units. End sites are joints without a name."""

    names: list[str]
    parents: list[int]
    positions: np.ndarray  # (frames, joints, 3)
    rotations: np.ndarray  # (frames, joints, 3, 3)


def read_bvh(path: str | Path) -> Capture:
    numbered = enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    try:
        keywords = [line.strip()[:20].upper() for _, line in lines]
        if keywords[:1] != ["HIERARCHY"]:
            raise ValueError("is not a BVH file: it does not start with HIERARCHY")
        if "MOTION" not in keywords:
            raise ValueError("has no MOTION section")
        middle = keywords.index("MOTION")
        joints = _hierarchy(lines[1:middle])
        values = _motion(lines[middle + 1 :], sum(len(joint.channels) for joint in joints))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return _posed(joints, values)


def _numbers(words: list[str], count: int, line: int) -> list[float]:
    if len(words) != count:
        raise ValueError(f"line {line} has {len(words)} values where {count} belong")
    try:
        numbers = [float(word) for word in words]
    except ValueError as error:
        raise ValueError(f"line {line}: {str(error)[:80]}") from None
    if not all(abs(number) < 1e9 for number in numbers):
        raise ValueError(f"line {line} has a value that is not a number of ordinary size")
    return numbers


def _hierarchy(lines: list[tuple[int, str]]) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints = [-1]
    for number, line in lines:
        words = line.split()
        keyword, *rest = [word for word in words if word != "{"] or ["{"]
        keyword = keyword.upper()
        if keyword in ("ROOT", "JOINT", "END") and (keyword == "ROOT") == (len(open_joints) == 1):
            joints.append(_Joint("" if keyword == "END" else " ".join(rest), open_joints[-1]))
            open_joints.append(len(joints) - 1)
        elif len(open_joints) == 1 or keyword not in ("{", "}", "OFFSET", "CHANNELS"):
            raise ValueError(f"line {number}: {words[0][:40]!r} does not belong here")
        elif keyword == "OFFSET":
            joints[open_joints[-1]].offset = _numbers(rest, 3, number)
        elif keyword == "CHANNELS":
            channels = joints[open_joints[-1]].channels = [word.lower() for word in rest[1:]]
            known = all(each[0] in "xyz" and each[1:] in ("position", "rotation") for each in channels)
            if not known or rest[:1] != [str(len(channels))]:
                raise ValueError(
                    f"line {number}: CHANNELS needs a count, then that many names such as Xrotation"
                )
        elif keyword == "}" and not joints[open_joints.pop()].offset:
            raise ValueError(f"line {number}: the joint that ends here has no OFFSET")
        if len(joints) > MAX_JOINTS:
            raise ValueError(f"is past the limit of {MAX_JOINTS} joints")
    if len(open_joints) > 1 or not joints:
        raise ValueError("the hierarchy lacks a closing brace" if joints else "the hierarchy has no ROOT")
    return joints


def _motion(lines: list[tuple[int, str]], channels: int) -> np.ndarray:
    heading = ["".join(line.split()).lower().partition(":") for _, line in lines[:2]]
    if [name for name, _, _ in heading] != ["frames", "frametime"] or not heading[0][2].isdecimal():
        raise ValueError("MOTION must be followed by a line 'Frames: N' and a line 'Frame Time: S'")
    rows = lines[2:]
    if len(rows) != int(heading[0][2]) or not rows:
        raise ValueError(f"declares {heading[0][2]} frames, and has {len(rows)}")
    step = -(-len(rows) // MAX_POSES)
    _numbers(rows[-1][1].split(), channels, rows[-1][0])  # the one that a cut-off file spoils
    return np.array([_numbers(line.split(), channels, number) for number, line in rows[::step]])


def _posed(joints: list[_Joint], values: np.ndarray) -> Capture:
    from scipy.spatial.transform import Rotation

    positions, rotations = np.zeros((len(values), len(joints), 3)), np.zeros((len(values), len(joints), 3, 3))
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        offset, turn = np.tile(joint.offset, (len(values), 1)), np.tile(np.eye(3), (len(values), 1, 1))
        for channel, column in zip(joint.channels, columns, strict=False):
            if channel.endswith("position"):
                offset[:, "xyz".index(channel[0])] = column
            else:
                turn = turn @ Rotation.from_euler(channel[0], column[:, None], degrees=True).as_matrix()
        if joint.parent >= 0:
            above = rotations[:, joint.parent]
            offset, turn = positions[:, joint.parent] + (above @ offset[..., None])[..., 0], above @ turn
        positions[:, index], rotations[:, index] = offset, turn
    return Capture([joint.name for joint in joints], [joint.parent for joint in joints], positions, rotations)
