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
