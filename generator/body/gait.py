"""How people walk, run and stand, from the tables in assets/gait.toml."""

from dataclasses import dataclass, replace

import numpy as np

from .catalogue import Rows, choose
from .people import People, wardrobe
from .skeleton import PART, PARTS, orientations, read_asset

_TABLES = read_asset("gait.toml")
_ARMS = _TABLES["arms"]
_ARM = {name: index for index, name in enumerate(_ARMS)}
_ARM_ANGLES, _ARM_SWING, _ARM_ODDS, _ARM_BOTH, _ARM_NOD = (
    np.array([entry.get(key, 0) for entry in _ARMS.values()], float)
    for key in ("angles", "swing", "odds", "both", "nod")
)
_THIGH, _SHANK, _FOOT, _SHOULDER, _UPPER_ARM, _FOREARM = (
    [PART[f"left_{name}"], PART[f"right_{name}"]]
    for name in ("thigh", "shank", "foot", "shoulder", "upper_arm", "forearm")
)
_OUTWARD = np.array([1, -1])  # sideways angles change sign between left and right
_FORWARD, _SIDEWAYS, _TWIST = range(3)
_HIP_LEAN_DEG = 4.0  # the table's hip angle is to a pelvis that tips forward


def _cycle(gait: str, joint: str, phase: np.ndarray) -> np.ndarray:
    values = _TABLES[gait][joint]
    return np.interp(phase % 1 * len(values), np.arange(len(values) + 1), [*values, values[0]])


@dataclass(frozen=True)
class Gaits(Rows):
    """The manner in which each of n people moves."""

    stride: np.ndarray  # (n,) the swing of the legs as a multiple of the table's; 0 stands still
    running: np.ndarray  # (n,) bool
    posture: np.ndarray  # (n, 19, 3) degrees, held throughout the cycle
    arm_swing_deg: np.ndarray  # (n, 2)

    @classmethod
    def natural(cls, count: int) -> "Gaits":
        """The table's walk, with nothing added but swinging arms."""
        posture = np.zeros((count, len(PARTS), 3))
        posture[:, _UPPER_ARM, _SIDEWAYS] = 5 * _OUTWARD
        return cls(np.ones(count), np.zeros(count, bool), posture, np.full((count, 2), 15.0))

    @classmethod
    def draw(cls, people: People, pace: np.ndarray, rng: np.random.Generator) -> "Gaits":
        """Random manners. `pace` (n,) is 0 to stand, about 1 to walk, and 2 or more to run."""
        count, standing, running = len(people), pace == 0, pace >= 2
        posture = rng.normal(0, 1.6, (count, len(PARTS), 3))
        posture[:, PART["abdomen"], _FORWARD] -= rng.normal(1.5, 2.5, count) + 7 * running
        posture[:, PART["chest"], _FORWARD] -= rng.gamma(1.5, 2, count)
        posture[:, PART["neck"], _FORWARD] -= rng.normal(9, 7, count)
        posture[:, PART["head"], _FORWARD] += rng.normal(8, 7, count)
        posture[:, PART["head"], _TWIST] += rng.laplace(0, np.where(standing, 18, 11)).clip(-65, 65)
        posture[:, PART["chest"], _TWIST] += rng.normal(0, np.where(standing, 8, 3))
        posture[:, _SHOULDER, _SIDEWAYS] += rng.normal(0, 4, (count, 1)) * _OUTWARD
        posture[:, _FOOT, _TWIST] += rng.normal(np.where(standing, 13, 6)[:, None], 5, (count, 2)) * _OUTWARD
        posture[:, _THIGH, _SIDEWAYS] -= ~standing[:, None] * rng.normal(1.3, 0.7, (count, 1)) * _OUTWARD
        posture += standing[:, None, None] * _stance(count, rng)
        swing = _hold_arms(posture, people, standing, running, rng)
        stride = np.where(running, rng.uniform(0.8, 1.15, count), 1.2 * pace * rng.normal(1, 0.05, count))
        return cls(stride, running, posture, swing * rng.uniform(7, 22, (count, 1)) * stride[:, None])

    def slowed(self, shares: np.ndarray) -> "Gaits":
        """The same manners at a share of their speed; at 0, standing."""
        return replace(self, stride=self.stride * shares, arm_swing_deg=self.arm_swing_deg * shares[:, None])

    def cycle_m(self, heights_m: np.ndarray) -> np.ndarray:
        """The distance covered in two steps."""
        return heights_m * self.stride * np.where(self.running, 1.25, 0.58)

    def pose(self, phase: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Orientations (n, 19, 3, 3) at `phase` cycles after the left heel strikes, and metres of lift."""
        legs = phase[:, None] + [0, 0.5]
        stride, running = self.stride[:, None], self.running[:, None]
        hip, knee, ankle = (
            np.where(running, _cycle("run", joint, legs), _cycle("walk", joint, legs))
            for joint in ("hip", "knee", "ankle")
        )
        bend = np.minimum(stride, 1) ** 0.6
        angles = self.posture.copy()
        angles[:, _THIGH, _FORWARD] += hip * stride - _HIP_LEAN_DEG * np.clip(3 * (stride - 1), 0, 1)
        angles[:, _SHANK, _FORWARD] -= knee * bend
        angles[:, _FOOT, _FORWARD] += ankle * bend
        swing = -np.cos(2 * np.pi * legs) * self.arm_swing_deg
        angles[:, _UPPER_ARM, _FORWARD] += 0.9 * swing - 0.15 * self.arm_swing_deg
        angles[:, _FOREARM, _FORWARD] += 0.5 * (swing + 0.6 * self.arm_swing_deg)
        twist = 4 * self.stride * np.cos(2 * np.pi * phase)
        angles[:, PART["pelvis"], _TWIST] -= twist
        angles[:, _THIGH, _TWIST] += twist[:, None]
        angles[:, PART["chest"], _TWIST] += 1.8 * twist
        angles[:, PART["neck"], _TWIST] -= 0.8 * twist
        lift = self.running * 0.06 * np.maximum(np.cos(4 * np.pi * (phase - 0.43)), 0)
        return orientations(angles), lift


def _stance(count: int, rng: np.random.Generator) -> np.ndarray:
    """Feet apart, with the weight on one leg and the other knee eased."""
    angles = np.zeros((count, len(PARTS), 3))
    eased = np.eye(2)[rng.integers(2, size=count)] * rng.uniform(0, 1, (count, 1)) ** 1.5
    apart = (rng.gamma(2, 1.3, (count, 1)) - 1.8 + 3 * eased) * _OUTWARD
    step = rng.normal(0, 3, (count, 1)) * _OUTWARD
    angles[:, _THIGH, _SIDEWAYS], angles[:, _FOOT, _SIDEWAYS] = apart, -apart
    angles[:, _THIGH, _FORWARD] = step + 11 * eased
    angles[:, _SHANK, _FORWARD] = -2 - 18 * eased
    angles[:, _FOOT, _FORWARD] = 2 - step + 5 * eased
    return angles


def _hold_arms(
    posture: np.ndarray, people: People, standing: np.ndarray, running: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Give each arm something to do, in `posture`, and return how freely it swings (n, 2)."""
    count = len(people)
    first = choose(_ARM_ODDS.T[standing.astype(int)], rng)
    other = np.where(rng.random(count) < 0.75 * _ARM_BOTH[first], first, _ARM["hanging"])
    styles = rng.permuted(np.stack([first, other], axis=1), axis=1)
    styles[running] = _ARM["running"]
    styles[people.wearing("left_hand_bag"), 0] = _ARM["carrying"]
    styles[people.wearing("right_hand_bag"), 1] = _ARM["carrying"]
    styles[people.wearing("umbrella"), 1] = _ARM["umbrella"]
    angles = _ARM_ANGLES[styles] + rng.normal(0, [3, 1.5, 6, 6], (count, 2, 4))
    angles[..., _SIDEWAYS] += (people.outfits.amounts @ wardrobe().bulk)[:, None]
    angles[..., 1:3] *= _OUTWARD[:, None]
    posture[:, _UPPER_ARM] += angles[..., :3]
    posture[:, _FOREARM, _SIDEWAYS] -= 4 * _OUTWARD
    posture[:, _FOREARM, _FORWARD] += np.maximum(angles[..., 3], 0)
    posture[:, PART["head"], _FORWARD] -= _ARM_NOD[styles].max(axis=1)
    return _ARM_SWING[styles]
