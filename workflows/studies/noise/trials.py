"""One learner on one noisy training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....detector.boosting.bags import adaboost_weights, gradient_weights
from ..crops import CropSet
from ..curves import Det
from .methods import BASELINE, Method
from .mixing import Mix


@dataclass(frozen=True, eq=False)
class Trial:
    method: Method
    noise: float
    seed: int
    mix: Mix
    model: Any
    det: Det

    @classmethod
    def run(cls, data: CropSet, rounds: int, method: Method, noise: float, seed: int, mix: Mix) -> "Trial":
        sources = mix.pick(data.people.sources, data.negatives.sources)
        model = method.fit(training_features(data, mix), mix.positive, sources, rounds, seed)
        scores = (model.decision_function(part.described.values) for part in data.parts[2:])
        return cls(method, noise, seed, mix, model, Det.of(*scores))

    @property
    def estimated_noise(self) -> float | None:
        share = getattr(self.model, "stray_share_", np.nan)
        return None if np.isnan(share) else share

    @property
    def suspects(self) -> np.ndarray:
        """The rows of the training set that the learner takes for strays, the likeliest first."""
        return getattr(self.model, "suspects_", np.empty(0, int))

    @property
    def suspect_precision(self) -> float | None:
        return float(self.mix.stray[self.suspects].mean()) if len(self.suspects) else None

    @property
    def suspect_recall(self) -> float | None:
        if self.estimated_noise is None or not len(self.mix.strays):
            return None
        return np.count_nonzero(self.mix.stray[self.suspects]) / len(self.mix.strays)

    def typical_rows(self, data: CropSet) -> list[int]:
        """The stray and the true negative with the median final score of their kind."""
        scores = self.model.decision_function(training_features(data, self.mix))
        kinds = (np.flatnonzero(kind) for kind in (self.mix.stray, ~self.mix.stray & ~self.mix.positive))
        return [int(rows[np.argsort(scores[rows])[len(rows) // 2]]) for rows in kinds]

    def history(self, data: CropSet, rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """(rounds, rows) scores, and the weights that follow from them, in mean weights."""
        rule = adaboost_weights if self.method.name == BASELINE else gradient_weights
        positive = self.mix.positive
        bags = getattr(self.model, "bags_", np.arange(len(positive)))
        steps = []
        for scores in self.model.staged_decision_function(training_features(data, self.mix)):
            weights = rule(scores, positive, bags)
            steps.append((scores[rows], weights[rows] / weights.mean()))
        return np.array(steps)[:, 0], np.array(steps)[:, 1]


def training_features(data: CropSet, mix: Mix) -> np.ndarray:
    return mix.pick(data.people.described.values, data.negatives.described.values)
