"""One look at a window: how much like a person it is, and where that person's box lies."""

from dataclasses import dataclass

import numpy as np

from ...scenes.kernels import kernel
from ..boosting import Ensemble
from ..features import BLOCK_CHANNELS, CHANNELS, normalise_blocks

_FURTHEST = 0.6  # that a box may move, in sizes or in logarithms of a side


def channels_of(kind: str) -> int:
    return BLOCK_CHANNELS if kind == "blocks" else CHANNELS


def features_of(cells: np.ndarray, kind: str) -> np.ndarray:
    """What a classifier of `TrainingSettings.features` reads of (..., rows, columns, 16) cells."""
    if kind != "blocks":
        return cells
    return np.pad(normalise_blocks(cells), [(0, 0)] * (cells.ndim - 3) + [(0, 1), (0, 1), (0, 0)])


@dataclass(frozen=True, eq=False)
class Stage:
    classifier: Ensemble
    slopes: np.ndarray
    """(4, rows, columns * channels) float32, of a linear map from features to `Stance.offsets_to`."""
    intercepts: np.ndarray

    def offsets_at(self, values: np.ndarray, origins: np.ndarray, stride: int) -> np.ndarray:
        """(n, 4) offsets for the windows at `origins` in uint8 `values`, whose rows are `stride` apart."""
        out = np.empty((len(origins), 4))
        _project(values.reshape(-1), origins, stride, self.slopes, self.intercepts, out)
        return out

    def offsets(self, patches: np.ndarray) -> np.ndarray:
        """For windows that lie one after another."""
        return self.offsets_at(patches, np.arange(len(patches)) * self.slopes[0].size, self.slopes.shape[2])


@kernel
def _project(
    values: np.ndarray,
    origins: np.ndarray,
    stride: int,
    slopes: np.ndarray,
    intercepts: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(origins)):
        a = b = c = d = np.float32(0)
        for row in range(slopes.shape[1]):
            line = values[origins[i] + row * stride :]
            for j in range(slopes.shape[2]):
                value = np.float32(line[j])
                a += value * slopes[0, row, j]
                b += value * slopes[1, row, j]
                c += value * slopes[2, row, j]
                d += value * slopes[3, row, j]
        for k, offset in enumerate((a, b, c, d)):
            out[i, k] = min(max(offset + intercepts[k], -_FURTHEST), _FURTHEST)
