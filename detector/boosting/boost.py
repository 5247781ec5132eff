"""The boosting loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...scenes.errors import InputError
from .bags import WeightRule, gradient_weights
from .ensemble import Ensemble
from .learners import choose_table, choose_tree


@dataclass(frozen=True)
class Boosting:
    rounds: int = 300
    learner: Literal["table", "tree"] = "table"
    depth: int = 4
    """A tree's depth; a table has 2**depth bins."""
    rate: float = 1.0
    """Each answer is multiplied by this."""
    tests: int | None = None
    """Tests drawn for each round to choose from, or all."""
    samples: int | None = None
    """Samples drawn by weight for each round to choose with, or all. Answers always come from all."""
    smoothing: float = 1.0
    """The e of 0.5 ln((W+ + e) / (W- + e)), in mean sample weights."""


def single_tests(features: np.ndarray) -> np.ndarray:
    """The tests that each read one of the numbered `features`."""
    return np.column_stack([features, features, np.zeros_like(features)]).astype(np.int32)


def boost(
    features: np.ndarray,
    positive: np.ndarray,
    bags: np.ndarray,
    settings: Boosting,
    rng: np.random.Generator,
    rule: WeightRule = gradient_weights,
    tests: np.ndarray | None = None,
    on_round: Callable[[np.ndarray, np.ndarray], None] | None = None,
) -> Ensemble:
    """Fit an ensemble to contiguous (features, samples) uint8 that use the whole range 0..255.

    `tests` are what a node may ask (see `learners`): by default, each feature alone.
    `on_round` is given the scores after each round and the weights that the round used.
    """
    if features.size >= 2**31:
        raise InputError(f"{features.size:,} feature values are too many to boost: the limit is 2**31")
    tests = single_tests(np.arange(len(features))) if tests is None else tests
    choose = choose_tree if settings.learner == "tree" else choose_table
    count, leaf_count = len(positive), 1 << settings.depth
    leaf_numbers = np.arange(leaf_count)[None]
    scores = np.zeros(count, np.float32)
    trees, answers = [], []
    for _ in range(settings.rounds):
        weights = rule(scores, positive, bags).astype(np.float32)
        weights *= count / max(float(weights.sum()), 1e-30)
        samples, drawn_weights = _draw(weights, settings.samples, rng)
        offered = tests
        if settings.tests is not None and settings.tests < len(tests):
            offered = tests[rng.choice(len(tests), settings.tests, replace=False)]
        nodes = choose(features, offered, samples, positive[samples], drawn_weights, settings.depth)
        leaf = Ensemble.of(nodes[None], leaf_numbers).score_columns(features).astype(np.intp)
        totals = np.bincount(2 * leaf + positive, weights, 2 * leaf_count) + settings.smoothing
        answer = (settings.rate * 0.5 * np.log(totals[1::2] / totals[::2])).astype(np.float32)
        scores += answer[leaf]
        trees.append(nodes)
        answers.append(answer)
        if on_round is not None:
            on_round(scores, weights)
    return Ensemble.of(np.array(trees), np.array(answers))


def _draw(weights: np.ndarray, most: int | None, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About `most` samples, the heavy ones for certain, with weights that leave every sum unbiased."""
    if most is None or most >= len(weights):
        return np.arange(len(weights), dtype=np.uint32), weights
    step = np.float32(len(weights) / most)
    samples = np.flatnonzero(rng.random(len(weights), np.float32) * step < weights)
    return samples.astype(np.uint32), np.maximum(weights[samples], step)
