"""A sum of weak learners, and the soft cascade that evaluates it.

Every learner is stored as a complete binary tree; a look-up table is a tree that asks about one
feature at every node. A node is `(first, second, mask, cut)` and sends a sample to the right when
`x[first] - (x[second] & mask) > cut`: with a mask of 255 it compares two features, with 0 it reads one.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...scenes.kernels import kernel

REJECTED = np.float32(-1e6)
"""The score of a sample that left the cascade early."""
_BATCH = 128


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
        _cascade(values.reshape(-1), origins, self.nodes, self.leaves, self.floors, work, sums, scores)
        return scores

    def score_rows(self, features: np.ndarray) -> np.ndarray:
        """Score (samples, features) uint8."""
        return self.score_at(features, np.arange(len(features)) * features.shape[1])

    def score_columns(self, features: np.ndarray) -> np.ndarray:
        """Score (features, samples) uint8, the layout of training."""
        nodes = self.nodes.copy()
        nodes[..., :2] *= features.shape[1]
        return replace(self, nodes=nodes).score_at(features, np.arange(features.shape[1]))

    def with_cascade(self, keep: np.ndarray, loss: float, margin: float) -> "Ensemble":
        """Set each floor `margin` under the running sums of all but a share `loss` of the rows `keep`."""
        columns = np.ascontiguousarray(keep.T)
        sums = np.cumsum([self[t : t + 1].score_columns(columns) for t in range(len(self))], axis=0)
        return replace(self, floors=(np.quantile(sums, loss, axis=1) - margin).astype(np.float32))


@kernel
def _cascade(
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
