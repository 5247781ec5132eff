"""Classifiers of vectors, kept as plain arrays so that they can be saved without pickle."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import manhattan_distances, rbf_kernel
from sklearn.svm import SVC

CLASSIFIERS = ("nearest-neighbour", "linear-svm", "rbf-svm")
_C = 10.0
_MOST_PRECOMPUTED = 6000  # samples; their kernel matrix is far quicker to fill at once, while it fits
_BATCH = 512


@dataclass(frozen=True, eq=False)
class Rule:
    """`anchors` are the training vectors that it keeps, and `labels` their classes, numbered from 0.

    The rest is for an SVM, which votes between each pair of classes. It sees vectors less their mean and over
    one common scale, so that the proportions within a vector and between vectors stay as they are.
    """

    kind: str
    anchors: np.ndarray  # (n, length)
    labels: np.ndarray  # (n,)
    centre: np.ndarray  # (length,)
    scale: np.ndarray  # ()
    weights: np.ndarray  # (classes - 1, n): an anchor's weight against each other class
    biases: np.ndarray  # (pairs,)

    @classmethod
    def fit(cls, kind: str, vectors: np.ndarray, labels: np.ndarray) -> "Rule":
        centre = vectors.mean(axis=0, dtype=float)
        scale = np.sqrt(vectors.var(axis=0, dtype=float).sum()) or np.float64(1)
        if kind == "nearest-neighbour":
            return cls(kind, vectors, labels, centre, np.asarray(scale), np.empty((0, 0)), np.empty(0))
        points = (vectors - centre) / scale
        if len(points) <= _MOST_PRECOMPUTED:
            svm = SVC(C=_C, kernel="precomputed").fit(_kernel(kind, points, points), labels)
        else:
            svm = SVC(C=_C, kernel=kind.removesuffix("-svm"), gamma=1).fit(points, labels)  # pyright: ignore[reportArgumentType]
        sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns the two-class case round
        weights, biases = sign * np.asarray(svm.dual_coef_), sign * svm.intercept_
        return cls(
            kind, vectors[svm.support_], labels[svm.support_], centre, np.asarray(scale), weights, biases
        )

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        judge = self._nearest if self.kind == "nearest-neighbour" else self._vote
        return np.concatenate([judge(vectors[at : at + _BATCH]) for at in range(0, len(vectors), _BATCH)])

    def _nearest(self, vectors: np.ndarray) -> np.ndarray:
        """By histogram intersection, which is (sum a + sum b - sum |a - b|) / 2."""
        asked, kept = (x / np.abs(x).sum(axis=1, keepdims=True).clip(1e-12) for x in (vectors, self.anchors))
        return self.labels[(kept.sum(axis=1) - manhattan_distances(asked, kept)).argmax(axis=1)]

    def _vote(self, vectors: np.ndarray) -> np.ndarray:
        similar = _kernel(self.kind, *((x - self.centre) / self.scale for x in (vectors, self.anchors)))
        count = len(self.weights) + 1
        members = (self.labels == label for label in range(count))
        pleas = np.array([self.weights[:, own] @ similar[:, own].T for own in members])
        first, second = np.triu_indices(count, 1)
        first_wins = pleas[first, second - 1] + pleas[second, first] + self.biases[:, None] > 0
        winners = np.where(first_wins.T, first, second)
        return np.array([np.bincount(row).argmax() for row in winners])


def _kernel(kind: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a @ b.T if kind == "linear-svm" else rbf_kernel(a, b, gamma=1)
