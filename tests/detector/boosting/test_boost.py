from dataclasses import replace

import numpy as np
import pytest
from passerby.detector.boosting import REJECTED, Boosting, Ensemble, boost, single_tests
from passerby.detector.boosting.bags import adaboost_weights
from passerby.detector.boosting.learners import choose_table, choose_tree

TESTS = np.vstack([single_tests(np.arange(6)), [[0, 1, 255], [2, 5, 255]]]).astype(np.int32)


def naive_leaf(tree, sample):
    node = 0
    while node < len(tree):
        first, second, mask, cut = tree[node].tolist()
        node = 2 * node + 1 + (int(sample[first]) - (int(sample[second]) & mask) > cut)
    return node - len(tree)


def naive_z(parts, positive, weights):
    return sum(
        np.sqrt(weights[(parts == k) & positive].sum() * weights[(parts == k) & ~positive].sum())
        for k in set(parts)
    )


def answers_of(features):
    """Each test's value for each sample, as a byte."""
    x = features.astype(int)
    return [(x[a] - x[b] + 128).clip(0, 255) if mask else x[a] for a, b, mask in TESTS]


@pytest.fixture(params=range(4))
def problem(request):
    rng = np.random.default_rng(request.param)
    features = rng.integers(0, 256, (6, 300), np.uint8)
    telling = answers_of(features)[2 * request.param]
    return features, telling + rng.normal(0, 60, 300) > 128, rng.random(300, np.float32)


@pytest.mark.parametrize(("rounds", "depth", "count"), [(9, 3, 150), (40, 2, 600), (17, 5, 257), (8, 1, 100)])
def test_the_cascade_agrees_with_a_naive_twin(rounds, depth, count):
    rng, inner = np.random.default_rng(0), 2**depth - 1
    tests = TESTS[rng.integers(len(TESTS), size=(rounds, inner))]
    cuts = rng.integers(-256, 256, (rounds, inner))
    ensemble = Ensemble.of(np.dstack([tests, cuts]), rng.integers(-4, 5, (rounds, inner + 1)))
    samples = rng.integers(0, 256, (count, 6), np.uint8)
    trees = list(zip(ensemble.nodes, ensemble.leaves, strict=True))
    sums = np.cumsum([[leaves[naive_leaf(tree, x)] for tree, leaves in trees] for x in samples], axis=1)
    assert ensemble.score_rows(samples).tolist() == sums[:, -1].tolist()
    assert ensemble.score_columns(samples.T.copy()).tolist() == sums[:, -1].tolist()

    floors = np.percentile(sums, 30, axis=0).round().astype(np.float32)
    cascade, survive = replace(ensemble, floors=floors), (sums >= floors).all(axis=1)
    expected = np.where(survive, sums[:, -1], REJECTED).tolist()
    assert 10 < survive.sum() < count - 10
    assert cascade.score_rows(samples).tolist() == expected
    assert cascade.score_at(samples, 6 * np.arange(count)).tolist() == expected
    for split in (2, rounds):
        early = cascade[:split].score_at(samples, 6 * np.arange(count))
        assert cascade[split:].score_rows(samples, early).tolist() == expected
    assert len(cascade.score_rows(samples[:0])) == 0


def test_a_table_is_the_one_with_the_least_z(problem):
    features, positive, weights = problem
    nodes = choose_table(features, TESTS, np.arange(300, dtype=np.uint32), positive, weights, 3)
    best = min(
        (values >> 5 for values in answers_of(features)), key=lambda bins: naive_z(bins, positive, weights)
    )
    assert [naive_leaf(nodes, sample) for sample in features.T] == best.tolist()


def test_each_split_of_a_tree_has_the_least_z(problem):
    features, positive, weights = problem
    nodes = choose_tree(features, TESTS, np.arange(300, dtype=np.uint32), positive, weights, 2)
    leaves = np.array([naive_leaf(nodes, sample) for sample in features.T])
    for here, right in [(leaves >= 0, leaves >= 2), (leaves < 2, leaves == 1), (leaves >= 2, leaves == 3)]:
        splits = [values > cut for values in answers_of(features) for cut in range(7, 255, 8)]
        least = min(naive_z(split[here], positive[here], weights[here]) for split in splits)
        assert naive_z(right[here], positive[here], weights[here]) == pytest.approx(least, rel=1e-4)


def test_one_round_worked_by_hand():
    features = np.array([[0, 0, 0, 0, 255, 255]], np.uint8)
    positive = np.array([1, 0, 0, 0, 1, 1], bool)
    settings = Boosting(rounds=1, depth=1)
    ensemble = boost(features, positive, np.arange(6), settings, np.random.default_rng(0), adaboost_weights)
    assert ensemble.leaves[0] == pytest.approx(0.5 * np.log([(1 + 1) / (3 + 1), (2 + 1) / (0 + 1)]))
