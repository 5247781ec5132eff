"""Rules that turn scores into sample weights.

A rule takes the scores H (n,), which samples are positive (n,) and their bags (n,), numbered from 0,
and returns weights (n,) at any common scale. A bag holds samples of one class.
"""

from collections.abc import Callable

import numpy as np

WeightRule = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def gradient_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """The size of the gradient of the negative-bag likelihood.

    With p_ij = sigmoid(H) and p_i the product over a bag, a positive weighs 1 - p_ij and a negative
    (1 - p_ij) p_i / (1 - p_i).
    """
    odds_against = np.exp(-scores.clip(-30, 30))
    surprise = np.bincount(bags, np.log1p(odds_against))  # -log p_i
    bag_odds = 1 / np.expm1(surprise.clip(1e-30, 80).astype(scores.dtype))
    return odds_against / (1 + odds_against) * np.where(positive, 1, bag_odds[bags])


def adaboost_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """Real AdaBoost's exp(-yH), which takes every label at its word."""
    losses = np.where(positive, -scores, scores)
    return np.exp(losses - losses.max())


def noisy_or_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """Viola, Platt and Zhang's MILBoost, the mirror image: a positive bag holds at least one person."""
    return gradient_weights(-scores, ~positive, bags)


def plus_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """The paper's equations 7 and 10, reading the lost sign of a negative's weight as a plus."""
    return _printed_weights(scores, positive, bags, 1)


def minus_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray) -> np.ndarray:
    """The paper's equations 7 and 10, reading the lost sign of a negative's weight as a minus."""
    return _printed_weights(scores, positive, bags, -1)


def _printed_weights(scores: np.ndarray, positive: np.ndarray, bags: np.ndarray, sign: int) -> np.ndarray:
    """-p_ij for a positive and +-p_ij p_i / (1 - p_i) for a negative, each class shifted by its least.

    Each class then gets half of the whole: the bags' odds have no bound, and would drown the positives.
    """
    surprises = np.logaddexp(0, -scores.astype(float).clip(-30, 30))  # -log p_ij
    bag_odds = 1 / np.expm1(np.bincount(bags, surprises).clip(1e-30, 80))
    weights = np.exp(-surprises) * np.where(positive, -1, sign * bag_odds[bags])
    for members in (positive, ~positive):
        shifted = weights[members] + abs(weights[members].min())
        weights[members] = shifted / shifted.sum() if shifted.any() else 1 / len(shifted)
    return weights


NEGATIVE_BAG_RULES: dict[str, WeightRule] = {
    "gradient": gradient_weights,
    "plus": plus_weights,
    "minus": minus_weights,
}
