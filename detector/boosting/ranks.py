"""Any numeric features as the evenly spread bytes that boosting takes."""

from dataclasses import dataclass

import numpy as np

LEVELS = 32
_MEASURED_ROWS = 4000
_CHUNK_VALUES = 1 << 17  # stays in the cache while it meets every edge


@dataclass(frozen=True, eq=False)
class Ranks:
    edges: np.ndarray
    """(LEVELS - 1, features) quantiles of the training samples."""

    @classmethod
    def measure(cls, samples: np.ndarray, rng: np.random.Generator) -> "Ranks":
        """From (samples, features) of any real type."""
        if len(samples) > _MEASURED_ROWS:
            samples = samples[rng.choice(len(samples), _MEASURED_ROWS, replace=False)]
        ordered = np.empty(samples.shape[::-1], samples.dtype)
        for start in range(0, len(samples), 64):  # in strips, which is kinder to the cache
            ordered[:, start : start + 64] = samples[start : start + 64].T
        ordered.sort(kind="stable" if samples.itemsize == 1 else None)  # a radix sort, for bytes
        return cls(np.ascontiguousarray(ordered[:, np.arange(1, LEVELS) * len(samples) // LEVELS].T))

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """(samples, features) uint8. A value equal to some edges takes the middle of their levels."""
        halves = np.zeros(samples.shape, np.uint8)
        step = max(1, _CHUNK_VALUES // samples.shape[1])
        for start in range(0, len(samples), step):
            chunk, counts = np.ascontiguousarray(samples[start : start + step]), halves[start : start + step]
            for edge in self.edges:
                counts += (chunk > edge).view(np.uint8)
                counts += (chunk >= edge).view(np.uint8)
        halves *= 128 // LEVELS
        return halves
