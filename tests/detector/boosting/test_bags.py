import numpy as np
import pytest
from passerby.detector.boosting import bagging
from passerby.detector.boosting.bags import (
    NEGATIVE_BAG_RULES,
    adaboost_weights,
    gradient_weights,
    minus_weights,
    noisy_or_weights,
    plus_weights,
)
from scipy.special import expit

POSITIVE = np.arange(10) < 4
BAGS = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4])


def negative_bag_loss(scores):
    p = expit(scores)
    return -np.log(p[POSITIVE]).sum() - sum(np.log(1 - p[bag == BAGS].prod()) for bag in (2, 3, 4))


def noisy_or_loss(scores):
    q = expit(-scores)
    return -np.log(q[~POSITIVE]).sum() - sum(np.log(1 - q[bag == BAGS].prod()) for bag in (0, 1))


def exponential_loss(scores):
    return np.exp(np.where(POSITIVE, -scores, scores)).sum()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("rule", "loss"),
    [
        (gradient_weights, negative_bag_loss),
        (noisy_or_weights, noisy_or_loss),
        (adaboost_weights, exponential_loss),
    ],
)
def test_weights_are_the_finite_differences_of_the_loss(rule, loss, seed):
    scores = np.random.default_rng(seed).normal(0, 2, 10)
    slopes = np.array([(loss(scores + step) - loss(scores - step)) / 2e-5 for step in 1e-5 * np.eye(10)])
    expected, weights = np.where(POSITIVE, -slopes, slopes), rule(scores, POSITIVE, BAGS)
    assert weights / weights.sum() == pytest.approx(expected / expected.sum(), abs=1e-7)


def test_a_stray_is_forgiven_beside_background_but_not_beside_another():
    weights = gradient_weights(np.array([4.0, -4, 4, 4]), np.zeros(4, bool), np.array([0, 0, 1, 1]))
    assert weights[0] < 0.001 < 0.4 < weights[2]


def test_the_printed_equations_by_hand():
    p = np.array([0.5, 0.75, 0.5, 0.5, 0.5])
    arguments = np.log(p / (1 - p)), np.arange(5) < 2, np.array([0, 1, 2, 3, 3])
    # The negatives' magnitudes are 1/2, 1/6 and 1/6.
    assert plus_weights(*arguments) == pytest.approx([1, 0, 1 / 2, 1 / 4, 1 / 4])
    assert minus_weights(*arguments) == pytest.approx([1, 0, 0, 1 / 2, 1 / 2])


@pytest.mark.parametrize("rule", [*NEGATIVE_BAG_RULES.values(), noisy_or_weights, adaboost_weights])
@pytest.mark.parametrize("score", [-1e4, 0, 1e4])
def test_extreme_scores_give_usable_weights(rule, score):
    weights = rule(np.full(10, score, np.float32), POSITIVE, BAGS)
    assert np.isfinite(weights).all() and weights.min() >= 0 < weights.sum()


def test_random_bags_hold_only_the_chosen():
    bags = bagging.random_bags(~POSITIVE, 4, np.random.default_rng(0))
    assert np.bincount(bags)[bags].tolist()[:4] == [1] * 4
    assert sorted(np.bincount(bags)[bags][4:]) == [2, 2, 4, 4, 4, 4]


def test_suspects_are_paired_with_the_plainest_negatives():
    scores = np.array([9, 9, 9, 9, 0, 8, -5, 1, 7, -6.0])
    bags, suspects = bagging.forgiving_bags(scores, POSITIVE, 1 / 3)
    assert suspects.tolist() == [5, 8]
    assert bags.tolist() == [0, 1, 2, 3, 4, 5, 8, 7, 8, 5]


def test_a_pilot_never_scores_a_group_that_it_saw():
    groups, positive = np.arange(600) // 3, np.arange(600) < 300

    def pilot(learnt, bags):
        return np.isin(groups[~learnt], groups[learnt]) + 1.0

    assert (bagging.held_out_scores(positive, groups, pilot, np.random.default_rng(0)) == 1).all()
