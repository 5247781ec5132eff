"""Detection error trade-off: the miss rate against false positives per window."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.metrics import roc_curve

from ..results import new_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTTED_RATES = np.logspace(-4, 0, 161)
_LEAST_PLOTTED_MISS = 1e-3


class Det(NamedTuple):
    """Rising rates of false positives, and the falling miss rates that go with them."""

    false_rates: np.ndarray
    miss_rates: np.ndarray

    @classmethod
    def of(cls, people_scores: np.ndarray, negative_scores: np.ndarray) -> "Det":
        scores = np.concatenate([people_scores, negative_scores])
        false_rates, hit_rates, _ = roc_curve(np.arange(len(scores)) < len(people_scores), scores)
        return cls(false_rates, 1 - hit_rates)

    @property
    def equal_error_rate(self) -> float:
        return float(np.interp(0, self.false_rates - self.miss_rates, self.false_rates))

    def miss_rate_at(self, false_rate: float | np.ndarray) -> np.ndarray:
        """The least miss rate that a threshold gives without passing `false_rate`."""
        return self.miss_rates[np.searchsorted(self.false_rates, false_rate, side="right") - 1]


def det_plot(runs: Mapping[str, Sequence[Det]], negatives: int) -> "Figure":
    """Each name's mean curve, in a band from its best run to its worst. `negatives` is the test's number."""
    figure, axes = new_plot("false positives per window", "miss rate")
    for name, curves in runs.items():
        misses = np.array([curve.miss_rate_at(_PLOTTED_RATES) for curve in curves]).clip(_LEAST_PLOTTED_MISS)
        (line,) = axes.plot(_PLOTTED_RATES, misses.mean(axis=0), label=name)
        axes.fill_between(
            _PLOTTED_RATES, misses.min(0), misses.max(0), color=line.get_color(), alpha=0.12, lw=0
        )
    axes.set(xscale="log", yscale="log", xlim=(min(max(1 / negatives, 1e-4), 0.1), 1))
    axes.set_ylim(_LEAST_PLOTTED_MISS, 1.05)
    figure.legend(loc="outside lower center", ncols=2, fontsize="small")
    return figure
