import numpy as np
import pytest
from passerby.detector import NegativeBagMILBoost, RealAdaBoost
from passerby.detector.boosting.estimator import NoisyOrMILBoost
from passerby.detector.boosting.ranks import Ranks
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator


def clouds(seed, strays=0):
    """300 positives, then 900 negatives of which the first `strays` are like the positives."""
    rows = np.arange(1200)
    return np.random.default_rng(seed).normal(size=(1200, 24)) + 0.9 * (rows < 300 + strays)[
        :, None
    ], rows < 300


@pytest.mark.parametrize(
    "estimator", [NegativeBagMILBoost(10), RealAdaBoost(10, learner="tree"), NoisyOrMILBoost(10)], ids=repr
)
def test_follows_scikit_learn(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize("strays", [0, 135, 270])
def test_strays_are_counted_and_found(strays):
    model = NegativeBagMILBoost(100, random_state=0).fit(*clouds(0, strays))
    assert model.stray_share_ == pytest.approx(strays / 900, abs=0.04)
    assert np.count_nonzero(model.suspects_ >= 300 + strays) <= 0.2 * strays


def test_given_bags_resist_strays():
    (X, y), (X_test, y_test) = clouds(0, 270), clouds(1)
    bags = [None] * 300 + [f"place {row % 300}" for row in range(900)]
    models = NegativeBagMILBoost(random_state=0).fit(X, y, bags=bags), RealAdaBoost(random_state=0).fit(X, y)
    ours, baseline = (1 - roc_auc_score(y_test, model.decision_function(X_test)) for model in models)
    assert ours < baseline / 3


def test_stages_add_up_and_units_do_not_matter():
    X, y = clouds(0)
    X = np.round(X * 100)
    model = RealAdaBoost(20, random_state=0).fit(X, y)
    *_, last = model.staged_decision_function(X)
    moved = RealAdaBoost(20, random_state=0).fit(X + 1e12, y).decision_function(X + 1e12)
    assert last.tolist() == model.decision_function(X).tolist() == moved.tolist()


def test_ranks_fill_bins_evenly_and_keep_rare_values_apart():
    X = np.column_stack([np.exp(np.arange(640) / 10), np.arange(640) == 0, np.arange(640) > 0])
    bins = Ranks.measure(X, np.random.default_rng(0))(X) >> 4
    assert np.abs(np.bincount(bins[:, 0]) - 40).max() <= 1
    assert (bins[0, 1:] != bins[1, 1:]).all()


@pytest.mark.parametrize(
    ("settings", "bags", "cause"),
    [
        ({"rule": "times"}, None, "rule must be one of gradient"),
        ({"bag_size": 0}, None, "bag_size"),
        ({"n_bins": 10}, None, "n_bins"),
        ({}, [1, 2], "one id for each"),
        ({}, [np.nan] * 1200, "missing id"),
    ],
)
def test_mistakes_are_named(settings, bags, cause):
    with pytest.raises(ValueError, match=cause):
        NegativeBagMILBoost(**settings).fit(*clouds(0), bags=bags)
