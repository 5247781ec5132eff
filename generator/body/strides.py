"""Whole strides cut from captured motion, which someone in a clip can repeat along any path."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .catalogue import Rows
from .skeleton import PART, PARTS, joint_positions

_SAMPLES = 24  # poses kept of a stride
_MOST_A_FILE = 16
_SHORTEST_STEP = 0.12  # statures between the ankles
_LOOPED, _LOOSEST_JOIN = 0.03, 0.1  # mean difference of the first and last pose: of a file, and of a stride
_RUNNING_KNEE_DEG = 85
_RUNNING_LENGTH = 1.25  # statures: in flight, the feet do not show it


@dataclass(frozen=True, eq=False)
class Strides(Rows):
    """Two steps each, from the moment that the left foot passes the right."""

    poses: np.ndarray  # (k, _SAMPLES + 1, 19, 3, 3); the last is the first again
    lengths: np.ndarray  # (k,) statures covered
    running: np.ndarray  # (k,) bool

    @classmethod
    def cut(cls, poses: np.ndarray) -> "Strides":
        """Those of one file's (frames, 19, 3, 3) poses that end much as they began. There may be none."""
        if np.abs(poses[-1] - poses[0]).mean() < _LOOPED:
            poses = np.concatenate([poses, poses])  # its only stride may span the join
        joints = joint_positions(np.ones((len(poses), len(PARTS), 3)), poses)
        lead = joints[:, PART["left_foot"], 0] - joints[:, PART["right_foot"], 0]
        spans = [
            (start, stop)
            for start, stop in pairwise(np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0)))
            if min(lead[start:stop].max(), -lead[start:stop].min()) > _SHORTEST_STEP
            and np.abs(poses[stop] - poses[start]).mean() < _LOOSEST_JOIN
        ]
        spans = np.array(spans[:: len(spans) // _MOST_A_FILE + 1], int).reshape(-1, 2)
        shares = np.linspace(0, 1, _SAMPLES + 1)
        frames = (spans[:, :1] + shares * np.diff(spans)).round().astype(int)
        # What fails to join up is spread over the whole stride.
        looped = poses[frames] - shares[:, None, None, None] * np.diff(poses[spans], axis=1)
        knee = (looped[:, :, PART["left_thigh"], :, 2] * looped[:, :, PART["left_shank"], :, 2]).sum(axis=-1)
        running = knee.min(axis=1) < np.cos(np.radians(_RUNNING_KNEE_DEG))
        return cls(looped, np.where(running, _RUNNING_LENGTH, np.ptp(lead[frames], axis=1)), running)

    def choose(self, running: bool, rng: np.random.Generator) -> int:
        """The number of a stride of that kind, or -1 if there is none."""
        fitting = np.flatnonzero(self.running == running)
        return int(rng.choice(fitting)) if len(fitting) else -1

    def pose(
        self, which: np.ndarray, statures: np.ndarray, shares: np.ndarray, rest: np.ndarray
    ) -> np.ndarray:
        """(n, 19, 3, 3) after going so many `statures`: `shares` of the strides `which`, the rest `rest`."""
        along = statures / self.lengths[which] % 1 * _SAMPLES
        before = np.minimum(along.astype(int), _SAMPLES - 1)
        later, shares = (each[:, None, None, None] for each in (along - before, shares * (which >= 0)))
        moving = (1 - later) * self.poses[which, before] + later * self.poses[which, before + 1]
        left, _, right = np.linalg.svd(shares * moving + (1 - shares) * rest)  # the nearest rotations
        left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
        return left @ right
