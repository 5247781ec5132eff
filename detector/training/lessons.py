"""Fitting a stage's classifier and box regression to labelled windows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.linalg import solve

from ...scenes import InputError
from ..boosting import Boosting, Ensemble, boost, single_tests
from ..features import PLANE_CHANNELS
from ..scanning.stage import channels_of
from ..scanning.window import Window
from ..settings import TrainingSettings

_RIDGE = 200.0  # the variance of the noise that the box regression expects in a feature
_PARTNERS = 8  # of each kind, for each feature
_MOST_REGRESSED = 16_000


class Samples(NamedTuple):
    features: np.ndarray
    """(n, features) uint8."""
    positive: np.ndarray
    trusted: np.ndarray
    """Whether the label is certain. Negatives cut from the footage may hold real people."""

    @classmethod
    def of(cls, features: np.ndarray, positive: np.ndarray, drawn: np.ndarray) -> "Samples":
        return cls(features, positive, positive | drawn)

    @classmethod
    def join(cls, parts: "list[Samples]") -> "Samples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def some(wanted: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of up to `most` true values, chosen at random."""
    indices = np.flatnonzero(wanted)
    return indices if len(indices) <= most else np.sort(rng.choice(indices, most, replace=False))


def bags_of(trusted: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Bag numbers: a trusted sample is alone, and the others are dealt at random into bags of `size`."""
    bags = np.empty(len(trusted), np.intp)
    alone, doubted = np.flatnonzero(trusted), rng.permutation(np.flatnonzero(~trusted))
    bags[alone] = np.arange(len(alone))
    bags[doubted] = len(alone) + np.arange(len(doubted)) // size
    return bags


@dataclass(frozen=True)
class Teacher:
    """Fits with the features, weak learner and bags that the settings name."""

    settings: TrainingSettings

    def adapted(self, trees: Boosting) -> Boosting:
        """A table reads one feature where a tree reads several, so it takes more rounds."""
        if self.settings.learner == "tree":
            return trees
        return replace(trees, learner="table", depth=4, rounds=2 * trees.rounds)

    def classifier(
        self,
        samples: Samples,
        window: Window,
        boosting: Boosting,
        rng: np.random.Generator,
        on_round: Callable[[np.ndarray, np.ndarray], None] | None = None,
    ) -> Ensemble:
        if samples.positive.all() or not samples.positive.any():
            raise InputError("no whole person fits in this camera's view: check its height, tilt and units")
        bags = bags_of(samples.trusted, self.settings.bag_size, rng)
        columns, tests = cv2.transpose(samples.features), self._tests(window, rng)
        return boost(columns, samples.positive, bags, boosting, rng, tests=tests, on_round=on_round)

    def regression(
        self, features: np.ndarray, offsets: np.ndarray, window: Window
    ) -> tuple[np.ndarray, np.ndarray]:
        """Ridge regression from (n, features) to (n, 4) offsets: a stage's slopes and intercepts."""
        used, step = self._used(window).ravel(), len(features) // _MOST_REGRESSED + 1
        x, offsets = features[::step].take(used, axis=1).astype(np.float32), offsets[::step]
        mean = x.mean(axis=0)
        x -= mean
        gram = x.T @ x
        gram[np.diag_indices_from(gram)] += _RIDGE * len(x)
        fitted = solve(gram, x.T @ offsets.astype(np.float32), assume_a="pos")
        slopes = np.zeros((4, features.shape[1]), np.float32)
        slopes[:, used] = fitted.T
        return slopes.reshape(4, window.rows, -1), offsets.mean(axis=0) - mean @ fitted

    def _used(self, window: Window) -> np.ndarray:
        """(rows, columns, channels) numbers of the features that may be read."""
        numbers = np.arange(window.rows * window.columns * channels_of(self.settings.features))
        numbers = numbers.reshape(window.rows, window.columns, -1)
        choices = {"novelty": numbers, "cells": numbers[..., :PLANE_CHANNELS], "blocks": numbers[:-1, :-1]}
        return choices[self.settings.features]

    def _tests(self, window: Window, rng: np.random.Generator) -> np.ndarray:
        """Each feature alone and, for trees, against itself in a nearby cell or another in its cell."""
        used = self._used(window)
        if self.settings.learner == "table":
            return single_tests(used.ravel())
        first, (rows, columns, channels) = np.tile(used.ravel(), _PARTNERS), used.shape
        row, column, channel = np.tile(np.indices(used.shape).reshape(3, -1), _PARTNERS)
        down, across = rng.integers(-2, 3, (2, len(first)))
        nearby = used[(row + down).clip(0, rows - 1), (column + across).clip(0, columns - 1), channel]
        sibling = channel - channel % PLANE_CHANNELS + rng.integers(0, PLANE_CHANNELS - 1, len(first))
        other = np.where(rng.random(len(first)) < 0.25, (channel + PLANE_CHANNELS) % channels, sibling)
        seconds = nearby, used[row, column, other]
        pairs = [
            np.column_stack([first, second, np.full_like(first, 255)])[first != second] for second in seconds
        ]
        return np.concatenate([single_tests(first), *pairs]).astype(np.int32)
