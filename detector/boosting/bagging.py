"""Ways to put negatives in bags. Bags are numbered from 0, and every positive has one of its own."""

from collections.abc import Callable

import numpy as np

MAX_STRAY_SHARE = 0.5  # each suspect needs a partner
_PILOT_FOLDS = 3
_PILOT_BAG_SIZE = 2
_LEAST_IN_CLASS = 30
_COMPARED_SHARE = 0.5
_FORGIVEN_PER_SUSPECT = 1.25  # a stray that is trusted costs more than a true negative that is forgiven

Pilot = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given a mask of samples to learn from and their bags, returns the scores of the other samples."""


def bags_in_order(members: np.ndarray, count: int, size: int) -> np.ndarray:
    """Bags for `count` samples: `size` of the indices `members` after another, and the rest alone."""
    bags = np.arange(count)
    bags[members] = members[np.arange(len(members)) // size * size]
    return bags


def random_bags(bagged: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """The samples of the mask `bagged` in bags of `size`, drawn at random."""
    return bags_in_order(rng.permutation(np.flatnonzero(bagged)), len(bagged), size)


def held_out_scores(
    positive: np.ndarray, groups: np.ndarray, pilot: Pilot, rng: np.random.Generator
) -> np.ndarray | None:
    """Each sample's score by a pilot that saw nothing of its group; None if there are too few to tell."""
    folds = (rng.permutation(groups.max() + 1) % _PILOT_FOLDS)[groups]
    scores = np.empty(len(positive))
    counts = np.bincount(2 * folds + positive, minlength=2 * _PILOT_FOLDS).reshape(-1, 2)
    if (counts.sum(axis=0) - counts).min() < _LEAST_IN_CLASS or not counts.any(axis=1).all():
        return None
    for fold in range(_PILOT_FOLDS):
        learnt = folds != fold
        scores[~learnt] = pilot(learnt, random_bags(~positive[learnt], _PILOT_BAG_SIZE, rng))
    return scores


def stray_share(scores: np.ndarray, positive: np.ndarray) -> float:
    """Estimate the share of the negatives that are positives, from held-out scores.

    Strays score as positives do, and hardly a true negative beats the median positive. So the share of the
    negatives that do, over the share of the positives that do, counts the strays.
    """
    cut = np.quantile(scores[positive], 1 - _COMPARED_SHARE)
    above = scores >= cut
    return min(float(above[~positive].mean() / above[positive].mean()), MAX_STRAY_SHARE)


def forgiving_bags(scores: np.ndarray, positive: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Bags, and the indices of the suspects: the top-scoring `share` of the negatives, highest first.

    Each suspect and runner-up shares a bag with one of the plainest negatives, which meets the bag's claim
    for both. All other negatives are trusted, in bags of one, so that the hard ones are still learnt.
    """
    negatives = np.flatnonzero(~positive)
    ranked = negatives[np.argsort(-scores[negatives], kind="stable")]
    forgiven = int(min(_FORGIVEN_PER_SUSPECT * share, MAX_STRAY_SHARE) * len(ranked))
    pairs = np.column_stack([ranked[:forgiven], ranked[::-1][:forgiven]])
    return bags_in_order(pairs.ravel(), len(positive), 2), ranked[: round(share * len(ranked))]
