"""Which moving shapes are whole, lone people: those that one camera makes equally tall and upright."""

from collections.abc import Sequence

import numpy as np

from ..footage.movers import mover_lengths
from ..geometry.camera import mount_rotation
from ..geometry.lens import Lens

_TILTS_DEG = np.concatenate([np.arange(-10, 20, 1.5), np.arange(20, 91, 3.5)])
_ROLLS_DEG = (0, -3, 3, -7, 7, -12, 12, -18, 18, -24, 24, -32, 32, -40, 40)
_BIN, _BINS = 0.06, 80  # of ln(person's height / camera's height), from _LEAST_LOG up
_LEAST_LOG = -3.6
_TOLERANCE = 0.2  # of a person's height, and of the sine of their lean
_MOST_VOTERS = 400


class Shapes:
    """Movers as a lens sees them: the directions of their tips, and their proportions."""

    def __init__(self, movers: np.ndarray, lens: Lens) -> None:
        self.lens, self.tips = lens, movers["tips"]
        self.rays = np.nan_to_num(lens.rays(self.tips)).astype(np.float32)
        planes = np.cross(self.rays[:, 0], self.rays[:, 1])
        self.planes = planes / np.maximum(np.linalg.norm(planes, axis=1, keepdims=True), 1e-9)
        self.lengths = mover_lengths(movers)
        self.slenderness = (self.lengths / movers["breadth"]).astype(np.float32)

    def judge(self, ups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For (m, 3) guesses of which way is up, (m, n) arrays: ln(height over the camera's), how much the
        shape is like a standing person (0 to 1), whether its first tip is the head, and the share of its
        length at each end that is the body's thickness seen from above.
        """
        first, second = (np.arcsin(np.clip(ups @ self.rays[:, end].T, -1, 1)) for end in (0, 1))
        head, foot = np.maximum(first, second), np.minimum(first, second)
        steepness = np.abs(np.sin((head + foot) / 2))
        inset = np.minimum(0.4 * steepness**2 / self.slenderness, 0.4)
        head, foot = head - inset * (head - foot), foot + inset * (head - foot)
        with np.errstate(all="ignore"):
            logs = np.log(np.where(foot < 0, 1 - np.tan(head) / np.tan(foot), 0))
        usual = 4.8 * np.sqrt(1 - steepness**2) + 0.8 * steepness
        oddness = (np.log(self.slenderness / usual) / 0.35) ** 2 + (ups @ self.planes.T * usual / 0.5) ** 2
        return (
            np.nan_to_num(logs, nan=-99, neginf=-99, posinf=99),
            np.exp(-oddness / 2),
            first > second,
            inset,
        )

    def people(self, up: np.ndarray, log_height: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which shapes agree with a camera, and their heads and feet."""
        logs, likeness, head_first, inset = (each[0] for each in self.judge(up[None].astype(np.float32)))
        agree = (np.abs(logs - log_height) < _TOLERANCE) & (likeness > 0.1)
        if agree.any():  # near the horizon, any speck has the height of a distant person
            agree &= self.lengths > np.percentile(self.lengths[agree], 90) / 5
        heads, feet = np.where(head_first[:, None, None], self.tips, self.tips[:, ::-1]).transpose(1, 0, 2)
        shift = inset[:, None] * (heads - feet)
        return agree, (heads - shift)[agree], (feet + shift)[agree]


def votes_of(movers: np.ndarray) -> np.ndarray:
    """Long shapes count for more than specks, and a flickering sign, always in one place, counts once."""
    _, place, repeats = np.unique(
        movers["tips"].mean(axis=1) // 8, axis=0, return_inverse=True, return_counts=True
    )
    return mover_lengths(movers) ** 1.5 / np.sqrt(repeats[place.ravel()])


def best_view(movers: np.ndarray, lenses: Sequence[Lens]) -> tuple[Lens, np.ndarray, float]:
    """The lens, up direction and ln(person's height / camera's) on which most of the movers agree."""
    votes = votes_of(movers)
    voters = np.argsort(-votes, kind="stable")[: 4 * _MOST_VOTERS]
    voters = voters[:: -(-len(voters) // _MOST_VOTERS)]
    angles = np.radians([(tilt, roll) for tilt in _TILTS_DEG for roll in _ROLLS_DEG])
    ups = np.array([mount_rotation(*pair)[:, 2] for pair in angles], np.float32)
    best = []
    for lens in lenses:
        logs, likeness, _, _ = Shapes(movers[voters], lens).judge(ups)
        bins = (
            np.clip((logs - _LEAST_LOG) / _BIN, 0, _BINS - 1).astype(np.int64)
            + _BINS * np.arange(len(ups))[:, None]
        )
        tally = np.bincount(bins.ravel(), (likeness * votes[voters]).ravel(), _BINS * len(ups))
        tally = tally.reshape(-1, _BINS)[:, 1:-1]  # the outer bins hold all that is out of range
        smooth = sum(
            weight * tally[:, shift : _BINS - 6 + shift] for shift, weight in enumerate((1, 3, 4, 3, 1))
        )
        view, peak = np.unravel_index(np.argmax(smooth), np.shape(smooth))
        best.append((np.max(smooth), lens, ups[view], _LEAST_LOG + (peak + 3.5) * _BIN))
    return max(best, key=lambda found: found[0])[1:]
