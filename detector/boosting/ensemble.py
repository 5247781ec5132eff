"""A sum of weak learners, and the soft cascade that evaluates it.

Every learner is stored as a complete binary tree; a look-up table is a tree that asks about one
feature at every node. A node is `(first, second, mask, cut)` and sends a sample to the right when
`x[first] - (x[second] & mask) > cut`: with a mask of 255 it compares two features, with 0 it reads one.

There are two ways through it, with the same sums. `_sift` follows each sample down its own path, which
suits the first rounds, where most leave. `_run` asks every node of many samples at once: that suits the rest.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy import bitwise_and, maximum, subtract

from ...scenes.kernels import kernel

REJECTED = np.float32(-1e6)
"""The score of a sample that left the cascade early."""
MAX_DEPTH = 8
"""A leaf's number has to fit in a byte."""
_BATCH = 128
_LANES, _VECTOR, _TREES = 256, 32, 16  # samples side by side; bytes to a register; trees summed at a time


@dataclass(frozen=True, eq=False)
class Ensemble:
    nodes: np.ndarray
    """(rounds, 2**depth - 1, 4) int32, breadth first."""
    leaves: np.ndarray
    """(rounds, 2**depth) float32 answers."""
    floors: np.ndarray
    """(rounds,) float32: a sample whose running sum falls below one is rejected."""

    @classmethod
    def of(cls, nodes: np.ndarray, leaves: np.ndarray) -> "Ensemble":
        """An ensemble that rejects nothing early."""
        floors = np.full(len(leaves), REJECTED)
        return cls(np.ascontiguousarray(nodes, np.int32), np.ascontiguousarray(leaves, np.float32), floors)

    @classmethod
    def mean(cls, parts: "list[Ensemble]") -> "Ensemble":
        """The average of ensembles of one shape, their learners taking turns."""
        nodes, leaves = np.stack([p.nodes for p in parts], 1), np.stack([p.leaves for p in parts], 1)
        return cls.of(nodes.reshape(-1, *nodes.shape[2:]), leaves.reshape(-1, leaves.shape[2]) / len(parts))

    def __len__(self) -> int:
        return len(self.leaves)

    def __getitem__(self, rounds: slice) -> "Ensemble":
        return Ensemble(self.nodes[rounds], self.leaves[rounds], self.floors[rounds])

    def relocated(self, offsets: np.ndarray) -> "Ensemble":
        """The same ensemble for data that keep feature `f` at `offsets[f]` from a sample's origin."""
        nodes = self.nodes.copy()
        nodes[..., :2] = offsets[nodes[..., :2]]
        return replace(self, nodes=nodes)

    def score_at(self, values: np.ndarray, origins: np.ndarray) -> np.ndarray:
        """Score the samples that start at `origins` (int64) in contiguous uint8 `values`."""
        scores = np.full(len(origins), REJECTED)
        work, sums = np.empty((3, _BATCH), np.uint32), np.empty(_BATCH, np.float32)
        _sift(values.reshape(-1), origins, self.nodes, self.leaves, self.floors, work, sums, scores)
        return scores

    def score_rows(self, features: np.ndarray, sums: np.ndarray | float = 0.0) -> np.ndarray:
        """Score (samples, features) uint8, going on from the `sums` of earlier rounds."""
        count = len(features)
        columns = np.empty((features.shape[1], count + -count % _VECTOR), np.uint8)
        cv2.transpose(features, columns[:, :count])
        return self._score(columns, np.full(count, sums, np.float32))

    def score_columns(self, features: np.ndarray) -> np.ndarray:
        """Score contiguous (features, samples) uint8, the layout of training."""
        return self._score(features, np.zeros(features.shape[1], np.float32))

    def _score(self, columns: np.ndarray, sums: np.ndarray) -> np.ndarray:
        work = np.empty((2 * self.leaves.shape[1] + _TREES) * _LANES, np.uint8)
        _run(columns.reshape(-1), columns.shape[1], self.nodes, self.leaves, self.floors, work, sums)
        return sums

    def with_cascade(self, keep: np.ndarray, loss: float, margin: float) -> "Ensemble":
        """Set each floor `margin` under the running sums of all but a share `loss` of the rows `keep`."""
        columns = np.ascontiguousarray(keep.T)
        sums = np.cumsum([self[t : t + 1].score_columns(columns) for t in range(len(self))], axis=0)
        return replace(self, floors=(np.quantile(sums, loss, axis=1) - margin).astype(np.float32))


@kernel
def _sift(
    values: np.ndarray,
    origins: np.ndarray,
    nodes: np.ndarray,
    leaves: np.ndarray,
    floors: np.ndarray,
    work: np.ndarray,
    sums: np.ndarray,
    scores: np.ndarray,
) -> None:
    # A batch goes down a tree one level at a time and survivors are packed without a branch, so that the
    # processor overlaps the samples' loads. Unsigned indices spare Numba's test for negative ones.
    index, inner = np.uint32, nodes.shape[1]
    alive, starts, at = work[0], work[1], work[2]
    for batch in range(0, len(origins), _BATCH):
        count = min(_BATCH, len(origins) - batch)
        for i in range(count):
            alive[i], starts[i], sums[i] = batch + i, origins[batch + i], 0
        for t in range(len(leaves)):
            tree, answers, floor = nodes[t], leaves[t], floors[t]
            first, second, mask, cut = index(tree[0, 0]), index(tree[0, 1]), tree[0, 2], tree[0, 3]
            for i in range(count):
                at[i] = 1 + (np.int32(values[starts[i] + first]) - (values[starts[i] + second] & mask) > cut)
            passed = 1
            while passed < inner:
                for i in range(count):
                    node, start = at[i], starts[i]
                    first, second, mask = index(tree[node, 0]), index(tree[node, 1]), tree[node, 2]
                    value = np.int32(values[start + first]) - (values[start + second] & mask)
                    at[i] = 2 * node + 1 + (value > tree[node, 3])
                passed = 2 * passed + 1
            kept = np.uint64(0)
            for i in range(count):
                total = sums[i] + answers[index(at[i] - inner)]
                alive[kept], starts[kept], sums[kept] = alive[i], starts[i], total
                kept += np.uint64(total >= floor)
            count = np.int64(kept)
            if count == 0:
                break
        for i in range(count):
            scores[alive[i]] = sums[i]


@kernel
def _run(
    values: np.ndarray,
    pitch: int,
    nodes: np.ndarray,
    leaves: np.ndarray,
    floors: np.ndarray,
    work: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`work` has rows of `_LANES`: for each node and leaf, the leaf that it leads to; then for each tree."""
    index, inner = np.uint64, nodes.shape[1]
    for leaf in range(inner + 1):
        for i in range(_LANES):
            work[index((inner + leaf) * _LANES + i)] = leaf
    for start in range(0, len(sums), _LANES):
        for begin in range(0, len(leaves), _TREES):
            end = min(begin + _TREES, len(leaves))
            for t in range(begin, end):
                for node in range(inner - 1, -1, -1):
                    # Bytes cannot go below zero, so a negative cut is asked the other way round.
                    first, second = nodes[index(t), index(node), 0], nodes[index(t), index(node), 1]
                    mask, cut = np.uint8(nodes[index(t), index(node), 2]), nodes[index(t), index(node), 3]
                    turned = cut < 0
                    a = index((second if turned else first) * pitch + start)
                    b = index((first if turned else second) * pitch + start)
                    least = np.uint8(min((~cut if mask else 255) if turned else cut, 255))
                    no, yes = index((2 * node + 1 + turned) * _LANES), index((2 * node + 2 - turned) * _LANES)
                    out = index((node if node else 2 * inner + 1 + t - begin) * _LANES)
                    # To vectorise, both answers are loaded before one is chosen.
                    for i in range(index(min(_LANES, pitch - start))):
                        other, left, right = bitwise_and(values[b + i], mask), work[no + i], work[yes + i]
                        work[out + i] = (
                            right if subtract(maximum(values[a + i], other), other) > least else left
                        )
            for i in range(min(_LANES, len(sums) - start)):
                total, passed = sums[index(start + i)], True
                if total > REJECTED:
                    for t in range(begin, end):
                        total += leaves[index(t), work[index((2 * inner + 1 + t - begin) * _LANES + i)]]
                        passed &= total >= floors[index(t)]
                    sums[index(start + i)] = total if passed else REJECTED
