"""The weak learners: the paper's look-up table, and a shallow tree.

Each chooses among `tests`, (k, 3) int32 rows of `(first, second, mask)` as in `ensemble`, the ones with the
least Z = 2 sum sqrt(W+ W-) on the weighted `samples`, and returns a tree's nodes.
"""

import numpy as np

from ...scenes.kernels import kernel

_TREE_BITS = 5
_CENTRE = 128  # added to a difference of two features, to bring it into the range of one


def choose_table(
    features: np.ndarray,
    tests: np.ndarray,
    samples: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    depth: int,
) -> np.ndarray:
    """A table of `2**depth` equal bins over the best single test."""
    binned = _binned(features, tests, samples, depth)
    totals = _totals(binned, positive.astype(np.uint32), weights, 2, depth)
    test = tests[np.sqrt(totals[:, 0] * totals[:, 1]).sum(axis=1).argmin()]
    edges = np.concatenate([(2 * np.arange(1 << level) + 1) * (128 >> level) for level in range(depth)])
    return np.column_stack([np.tile(test, (len(edges), 1)), edges - 1 - (test[2] & _CENTRE)])


def choose_tree(
    features: np.ndarray,
    tests: np.ndarray,
    samples: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    depth: int,
) -> np.ndarray:
    """A complete tree, grown level by level."""
    binned = _binned(features, tests, samples, _TREE_BITS)
    at, columns = np.zeros(len(samples), np.uint32), np.arange(len(samples))
    levels = []
    for level in range(depth):
        totals = _totals(binned, 2 * at + positive, weights, 2 << level, _TREE_BITS)
        best, last_left = np.zeros((2, 1 << level), np.int64)
        _best_splits(totals, best, last_left)
        cuts = ((last_left + 1) << (8 - _TREE_BITS)) - 1 - (tests[best, 2] & _CENTRE)
        levels.append(np.column_stack([tests[best], cuts]))
        at = 2 * at + (binned[best[at], columns] > last_left[at])
    return np.concatenate(levels)


def _binned(features: np.ndarray, tests: np.ndarray, samples: np.ndarray, bits: int) -> np.ndarray:
    binned = np.empty((len(tests), len(samples)), np.uint8)
    _bin(features, tests, samples, 8 - bits, binned)
    return binned


def _totals(binned: np.ndarray, slots: np.ndarray, weights: np.ndarray, count: int, bits: int) -> np.ndarray:
    """(tests, count, bins) sums of weight; a sample's slot is twice its node, plus one if positive."""
    totals = np.zeros((len(binned), count << bits), np.float32)
    _accumulate(binned, slots << np.uint32(bits), weights, totals)
    return totals.reshape(len(binned), count, -1)


@kernel
def _bin(features: np.ndarray, tests: np.ndarray, samples: np.ndarray, shift: int, out: np.ndarray) -> None:
    for k in range(len(tests)):
        first, second, row = features[tests[k, 0]], features[tests[k, 1]], out[k]
        if tests[k, 2]:
            for i in range(len(samples)):
                value = np.int32(first[samples[i]]) - np.int32(second[samples[i]]) + _CENTRE
                row[i] = min(max(value, 0), 255) >> shift
        else:
            for i in range(len(samples)):
                row[i] = first[samples[i]] >> shift


@kernel
def _accumulate(binned: np.ndarray, starts: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for k in range(len(binned)):
        row, total = binned[k], totals[k]
        for i in range(len(row)):
            total[starts[i] + row[i]] += weights[i]


@kernel
def _best_splits(totals: np.ndarray, best: np.ndarray, last_left: np.ndarray) -> None:
    for node in range(len(best)):
        all_negative = all_positive = np.float32(0)
        for b in range(totals.shape[2]):
            all_negative += totals[0, 2 * node, b]
            all_positive += totals[0, 2 * node + 1, b]
        least = np.float32(np.inf)
        for k in range(len(totals)):
            negatives, positives = totals[k, 2 * node], totals[k, 2 * node + 1]
            negative = positive = np.float32(0)
            for b in range(len(negatives) - 1):
                negative += negatives[b]
                positive += positives[b]
                right = abs((all_negative - negative) * (all_positive - positive))
                z = np.sqrt(negative * positive) + np.sqrt(right)
                if z < least:
                    least, best[node], last_left[node] = z, k, b
