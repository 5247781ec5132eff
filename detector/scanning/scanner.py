"""From a frame's pyramid to scored boxes: the sweep proposes, and the fine stage judges."""

import numpy as np

from ...scenes.kernels import kernel
from ..boosting import REJECTED
from ..features import CHANNELS, Pyramid, describe
from .plan import WindowPlan
from .stage import Stage, features_of
from .stance import CENTRE, SIDES
from .suppression import merged, suppress
from .sweep import Sweep
from .team import ALONE, Team
from .window import FINE

_MOST_PROPOSALS = 200
_BASE_PROPOSALS, _FOR_EACH_PERSON = 40, 2.5  # a crowd gets more second looks than an empty street
_LIKELY = 2.0
_SAME_PROPOSAL = 0.66
_COARSE_SHARE = 0.4
_FOOT_SLACK = 0.05
_TOO_TALL, _TOO_SHORT = 60.0, 10.0  # log odds for each squared ln of size over the usual; children are short
_PULL = 0.4  # how far a box's size is drawn to the usual one
_CHILD = 0.4  # a size this far from the usual one, as a logarithm, is not an error but another kind of person
_NOVEL = 3.0  # log odds for the mean novelty of the body, from 0 to 1
_ROOMY = 1.1  # overlap is judged a little wider than a usual person


def probability(scores: np.ndarray) -> np.ndarray:
    """Scores in 0..1. Boosting is sure of itself, so they are flattened to stay apart in a few digits."""
    return 1 / (1 + np.exp(-scores / 4))


def proposals(sweep: Sweep) -> tuple[np.ndarray, np.ndarray]:
    """The windows worth a closer look, best first, and their boxes."""
    windows = (sweep.scores > REJECTED).nonzero()[0]
    scores = sweep.scores[windows]
    kept, boxes = merged(sweep.boxes.take(windows, axis=0), scores, _SAME_PROPOSAL, _MOST_PROPOSALS)
    count = int(_BASE_PROPOSALS + _FOR_EACH_PERSON * np.count_nonzero(scores[kept] > _LIKELY))
    return windows[kept[:count]], boxes[:count]


def close_ups(pyramid: Pyramid, grids: np.ndarray, kind: str) -> np.ndarray:
    """(n, features) of the fine window."""
    features = features_of(describe(pyramid, grids, FINE.rows), kind)
    return features.reshape(len(grids), FINE.rows * FINE.columns * features.shape[3])


class Scanner:
    def __init__(self, plan: WindowPlan, coarse: Stage, fine: Stage | None, kind: str) -> None:
        """Without a `fine` stage, the sweep's proposals are the answer."""
        self.sweep, self._fine, self._kind = Sweep(plan, coarse, kind), fine, kind
        self._perspective = plan.perspective
        self._judged = np.zeros(len(plan.corners), np.bool_)
        self._verdicts = np.zeros((len(plan.corners), 9))
        """For each window that was judged since it last changed: score, box, and box of the usual width."""

    def scan(self, pyramid: Pyramid, team: Team = ALONE) -> tuple[np.ndarray, np.ndarray]:
        """One box for each person, and its score as log odds."""
        self._judged[self.sweep.update(pyramid, team)] = False
        windows, boxes = proposals(self.sweep)
        new = (~self._judged[windows]).nonzero()[0]
        if len(new):
            coarse = self.sweep.scores[windows]
            self._verdicts[windows[new]] = team.apply(
                lambda i: self._judge(pyramid, boxes[i], coarse[i]), new
            )
            self._judged[windows] = True
        verdicts = self._verdicts.take(windows, axis=0)
        # Overlap is judged at the usual width, which a stride or a bag does not change.
        kept, scores = suppress(verdicts[:, 5:].copy(), verdicts[:, 0])
        return verdicts[kept, 1:5], scores

    def scan_afresh(self, pyramid: Pyramid) -> tuple[np.ndarray, np.ndarray]:
        self.sweep.forget()
        return self.scan(pyramid)

    def _judge(self, pyramid: Pyramid, boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        stance = self._perspective.stance_of(boxes)
        if self._fine is not None:
            features = close_ups(pyramid, FINE.grids(stance), self._kind)
            scores = self._fine.classifier.score_rows(features) + _COARSE_SHARE * scores
            boxes = stance.boxes_at(self._fine.offsets(features))
            stance = self._perspective.stance_of(boxes)
            if self._kind == "novelty":
                body = features.reshape(-1, FINE.rows, FINE.columns, CHANNELS)[:, 2:-2, 2:-2, -1]
                novelty = np.einsum("ijk->i", body, dtype=np.float32) / (255 * body[0].size)
                scores += _NOVEL * (np.minimum(novelty, 0.5) - 0.4)
        verdicts = np.empty((len(boxes), 9))
        verdicts[:, 0] = np.where(self._perspective.walks(stance), scores, REJECTED)
        _weigh_sizes(boxes, stance.rows, self._perspective.misfit(stance, _FOOT_SLACK), verdicts)
        return verdicts


@kernel
def _weigh_sizes(boxes: np.ndarray, stances: np.ndarray, misfits: np.ndarray, verdicts: np.ndarray) -> None:
    """Lower the score of whoever has an odd size for their place, and draw their boxes to the usual one."""
    for i, misfit in enumerate(misfits):
        verdicts[i, 0] -= (_TOO_TALL if misfit > 0 else _TOO_SHORT) * max(misfit, -_CHILD) ** 2
        half = np.exp(-_PULL * misfit * np.exp(-((misfit / _CHILD) ** 4))) / 2
        for k in range(2):
            middle, own = stances[i, CENTRE + k], half * (boxes[i, 2 + k] - boxes[i, k])
            usual = half * stances[i, SIDES + k] * (1.0 if k else _ROOMY)
            verdicts[i, 1 + k], verdicts[i, 3 + k] = middle - own, middle + own
            verdicts[i, 5 + k], verdicts[i, 7 + k] = middle - usual, middle + usual
