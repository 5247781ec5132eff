"""The learners as scikit-learn classifiers, for anyone's features."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ...scenes.errors import InputError
from .bagging import forgiving_bags, held_out_scores, random_bags, stray_share
from .bags import NEGATIVE_BAG_RULES, WeightRule, adaboost_weights, noisy_or_weights
from .boost import Boosting, boost
from .ensemble import MAX_DEPTH
from .ranks import Ranks

_BINS = (2, 4, 8, 16, 32)


class _Booster(ClassifierMixin, BaseEstimator):
    """What the learners share: everything but the bags and the weight rule."""

    _LOG_ODDS_PER_SCORE = 1

    def __init__(
        self,
        n_estimators: int = 300,
        *,
        learner: Literal["table", "tree"] = "table",
        n_bins: int = 16,
        max_depth: int = 2,
        learning_rate: float = 1.0,
        max_features: int | None = 256,
        max_samples: int | None = 1000,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learner = learner
        self.n_bins = n_bins
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.max_features = max_features
        self.max_samples = max_samples
        self.random_state = random_state

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """(samples,) sums of the weak learners' answers; above 0 means `classes_[1]`."""
        ranks = self._ranks_of(X)
        return self._ensemble.score_rows(ranks).astype(float)

    def staged_decision_function(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """The scores after each round."""
        ranks = cv2.transpose(self._ranks_of(X))
        scores = np.zeros(ranks.shape[1], np.float32)
        for t in range(len(self._ensemble)):
            scores += self._ensemble[t : t + 1].score_columns(ranks)
            yield scores.astype(float)

    def predict(self, X: ArrayLike) -> np.ndarray:
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(samples, 2). As with all boosting, these lie nearer to 0 and 1 than the truth does."""
        return expit(self._LOG_ODDS_PER_SCORE * self.decision_function(X)[:, None] * (-1, 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        assert tags.classifier_tags is not None
        tags.classifier_tags.multi_class = False
        return tags

    def _begin(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.random.Generator]:
        """Check all input. Returns (features, samples) ranks, the mask of positives, and the generator."""
        for name, (valid, wanted) in self._parameter_checks().items():
            if not valid:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)!r}")
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if (found := len(self.classes_)) != 2:
            raise InputError(f"Only binary classification is supported, but y has {found} class(es)")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self._ranks = Ranks.measure(X, rng)
        return cv2.transpose(self._ranks(X)), labels == 1, rng

    def _parameter_checks(self) -> dict[str, tuple[bool, str]]:
        rate, limit = self.learning_rate, "None or a whole number from 1"
        return {
            "n_estimators": (_counts(self.n_estimators), "a whole number from 1"),
            "learner": (self.learner in ("table", "tree"), "'table' or 'tree'"),
            "n_bins": (self.n_bins in _BINS, f"one of {_BINS}"),
            "max_depth": (self.max_depth in range(1, MAX_DEPTH + 1), f"from 1 to {MAX_DEPTH}"),
            "learning_rate": (isinstance(rate, Real) and 0 < float(rate) <= 4, "above 0, and at most 4"),
            "max_features": (self.max_features is None or _counts(self.max_features), limit),
            "max_samples": (self.max_samples is None or _counts(self.max_samples), limit),
        }

    def _settings(self) -> Boosting:
        table = self.learner == "table"
        return Boosting(
            rounds=self.n_estimators,
            learner="table" if table else "tree",
            depth=int(self.n_bins).bit_length() - 1 if table else int(self.max_depth),
            rate=self.learning_rate,
            tests=self.max_features,
            samples=self.max_samples,
        )

    def _finish(
        self,
        ranks: np.ndarray,
        positive: np.ndarray,
        bags: np.ndarray,
        rule: WeightRule,
        rng: np.random.Generator,
    ) -> Self:
        ensemble = boost(ranks, positive, bags, self._settings(), rng, rule)
        # Only the features that were chosen need ranking from now on.
        self.used_features_ = np.unique(ensemble.nodes[..., 0])
        self._ensemble = ensemble.relocated(np.searchsorted(self.used_features_, np.arange(len(ranks))))
        self._ranks = Ranks(np.ascontiguousarray(self._ranks.edges[:, self.used_features_]))
        return self

    def _ranks_of(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "used_features_")
        return self._ranks(np.asarray(validate_data(self, X, reset=False))[:, self.used_features_])


class RealAdaBoost(_Booster):
    """Schapire and Singer's confidence-rated boosting for two classes, which takes every label at its word.

    n_estimators: rounds of boosting.
    learner: "table" is a look-up table over one feature, in `n_bins` bins that hold equally many training
        samples; "tree" is a complete tree of `max_depth`.
    learning_rate: multiplies each weak learner's answers.
    max_features: how many features, drawn afresh, each round chooses among; None for all.
    max_samples: about how many samples, drawn by weight, each round chooses with; None for all. The chosen
        learner's answers always come from all.
    """

    _LOG_ODDS_PER_SCORE = 2

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        ranks, positive, rng = self._begin(X, y)
        return self._finish(ranks, positive, np.arange(len(positive)), adaboost_weights, rng)


class NoisyOrMILBoost(_Booster):
    """Classic MILBoost: a bag of positives holds at least one true one. Parameters as `RealAdaBoost`."""

    def fit(self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None) -> Self:
        """`bags` (samples,) has an id for each positive's bag; by default each is alone."""
        ranks, positive, rng = self._begin(X, y)
        return self._finish(ranks, positive, _numbered("bags", bags, positive), noisy_or_weights, rng)


class NegativeBagMILBoost(_Booster):
    """Boosting for negatives that hold stray positives: a bag claims only that one member is truly negative.

    The positive class is the greater label, `classes_[1]`. Other parameters are as `RealAdaBoost`.

    bag_size: how bags are formed when `fit` is given none. A number draws bags of that size at random.
        "auto" estimates the share of strays by cross-validation and forgives about that many negatives.
    rule: "gradient" of the bags' likelihood, or the paper's equations read with a "plus" or a "minus".

    After fitting, `bags_` (samples,) numbers the bags. With "auto", `stray_share_` is the estimate and
    `suspects_` indexes the negatives taken for strays, the likeliest first; otherwise, or with under about
    50 samples of a class, they are NaN and empty.
    """

    def __init__(
        self,
        n_estimators: int = 300,
        *,
        bag_size: int | Literal["auto"] = "auto",
        rule: str = "gradient",
        learner: Literal["table", "tree"] = "table",
        n_bins: int = 16,
        max_depth: int = 2,
        learning_rate: float = 1.0,
        max_features: int | None = 256,
        max_samples: int | None = 1000,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_estimators,
            learner=learner,
            n_bins=n_bins,
            max_depth=max_depth,
            learning_rate=learning_rate,
            max_features=max_features,
            max_samples=max_samples,
            random_state=random_state,
        )
        self.bag_size = bag_size
        self.rule = rule

    def fit(
        self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """`bags` (samples,) has a number or a name for each negative's bag; those of positives are unused.

        `groups` (samples,) marks near copies, such as crops of one photo, for "auto" to keep in one fold.
        """
        ranks, positive, rng = self._begin(X, y)
        self.stray_share_, self.suspects_ = np.nan, np.empty(0, int)
        if bags is not None:
            self.bags_ = _numbered("bags", bags, ~positive)
        elif isinstance(self.bag_size, str):
            sources = _numbered("groups", groups, np.ones_like(positive))
            self.bags_ = self._find_bags(ranks, positive, sources, rng)
        else:
            self.bags_ = random_bags(~positive, self.bag_size, rng)
        return self._finish(ranks, positive, self.bags_, NEGATIVE_BAG_RULES[self.rule], rng)

    def _find_bags(
        self, ranks: np.ndarray, positive: np.ndarray, groups: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        # Small, slow learners: the pilot should rank the strays high, not learn them by heart.
        rounds = min(self.n_estimators, 300)
        settings = replace(self._settings(), rounds=rounds, depth=2, rate=0.5, tests=128, samples=500)

        def pilot(learnt: np.ndarray, bags: np.ndarray) -> np.ndarray:
            ensemble = boost(ranks.compress(learnt, axis=1), positive[learnt], bags, settings, rng)
            return ensemble.score_columns(ranks)[~learnt]

        if (scores := held_out_scores(positive, groups, pilot, rng)) is None:
            return np.arange(len(positive))
        self.stray_share_ = stray_share(scores, positive)
        bags, self.suspects_ = forgiving_bags(scores, positive, self.stray_share_)
        return bags

    def _parameter_checks(self) -> dict[str, tuple[bool, str]]:
        return super()._parameter_checks() | {
            "bag_size": (
                self.bag_size == "auto" or _counts(self.bag_size),
                "'auto' or a whole number from 1",
            ),
            "rule": (self.rule in list(NEGATIVE_BAG_RULES), f"one of {', '.join(NEGATIVE_BAG_RULES)}"),
        }


def _counts(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


def _numbered(name: str, ids: ArrayLike | None, members: np.ndarray) -> np.ndarray:
    """Any ids of the mask `members` as numbers from 0; every other sample has a number to itself."""
    if ids is None:
        return np.arange(len(members))
    if (ids := np.asarray(ids)).shape != members.shape:
        raise InputError(f"{name} needs one id for each of the {len(members)} samples, not shape {ids.shape}")
    ids = ids[members]
    if any(id_ is None or id_ != id_ for id_ in ids.tolist()):
        raise InputError(f"{name} has a missing id; give a sample that stands alone an id of its own")
    listed, index = np.unique(ids.astype(str) if ids.dtype == object else ids, return_inverse=True)
    numbers = np.cumsum(~members) + len(listed) - 1
    numbers[members] = index
    return numbers
