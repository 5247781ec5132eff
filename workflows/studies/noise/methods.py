"""The learners that the noise study compares."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from ....detector.boosting.bagging import bags_in_order, random_bags
from ....detector.boosting.bags import NEGATIVE_BAG_RULES
from ....detector.boosting.estimator import NegativeBagMILBoost, NoisyOrMILBoost, RealAdaBoost
from ....scenes.errors import InputError
from ..runs import chosen

BASELINE, DEFAULT, NOISY_OR, SVM = "real-adaboost", "nb-milboost", "noisy-or-milboost", "linear-svm"
BAGGINGS = ("random", "source")
PAPER_BAG_SIZE = 2
_SVM_C = 0.3  # over the number of features: about Dalal and Triggs's 0.01, once each is standardised
_LIBLINEAR = Lock()  # its fits share one random generator


@dataclass(frozen=True)
class Method:
    """`bagging` is adaptive, random, or by source: crops of one photo or frame together."""

    name: str
    rule: str | None = None
    bagging: str | None = None
    bag_size: int | None = None

    def fit(self, X: np.ndarray, positive: np.ndarray, sources: np.ndarray, rounds: int, seed: int) -> Any:
        """A fitted scikit-learn classifier."""
        if self.name == SVM:
            svm = LinearSVC(C=_SVM_C / X.shape[1], tol=0.1, class_weight="balanced", random_state=seed)
            with _LIBLINEAR:
                return make_pipeline(StandardScaler(), svm.set_params(dual=True)).fit(X, positive)
        if self.name == BASELINE:
            return RealAdaBoost(rounds, random_state=seed).fit(X, positive)
        bags = self._bags(positive if self.name == NOISY_OR else ~positive, sources, seed)
        if self.rule is None:
            return NoisyOrMILBoost(rounds, random_state=seed).fit(X, positive, bags)
        return NegativeBagMILBoost(rounds, rule=self.rule, random_state=seed).fit(X, positive, bags, sources)

    def _bags(self, bagged: np.ndarray, sources: np.ndarray, seed: int) -> np.ndarray | None:
        if self.bag_size is None:
            return None
        if self.bagging == "random":
            return random_bags(bagged, self.bag_size, np.random.default_rng([seed, 1]))
        members = np.flatnonzero(bagged)
        return bags_in_order(members[np.argsort(sources[members], kind="stable")], len(bagged), self.bag_size)


ADAPTIVE = Method(DEFAULT, "gradient", "adaptive")


def methods_of(
    preset: str, bag_sizes: Sequence[int], rules: Sequence[str], baggings: Sequence[str]
) -> list[Method]:
    """The baseline and the default setting first. Each rule and bagging is tried at the first bag size."""
    if any(size < 1 for size in bag_sizes):
        raise InputError("a bag holds one sample or more")
    size = bag_sizes[0] if bag_sizes else PAPER_BAG_SIZE
    if chosen("preset", [preset], ("default", "paper")) == ["paper"]:
        return [Method(BASELINE), Method(DEFAULT, "gradient", "random", size)]
    variants = [("gradient", "random", each) for each in bag_sizes]
    variants += [("gradient", bagging, size) for bagging in chosen("bagging", baggings, BAGGINGS)]
    variants += [(rule, "random", size) for rule in chosen("rule", rules, NEGATIVE_BAG_RULES)]
    fixed = [Method("nb-{}-{}-{}".format(*variant), *variant) for variant in dict.fromkeys(variants)]
    return [Method(BASELINE), ADAPTIVE, *fixed, Method(NOISY_OR, None, "random", size), Method(SVM)]
