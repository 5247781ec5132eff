"""Training sets in which a known share of the negatives are people."""

from dataclasses import dataclass

import numpy as np

from ....scenes.errors import InputError
from ..crops import CropSet

PEOPLE, NEGATIVES_A_PERSON = 1000, 3
_ATTEMPTS = 20


@dataclass(frozen=True, eq=False)
class Mix:
    """Indices into a `CropSet`'s people and negatives. A training set has them in the order of the fields."""

    positives: np.ndarray
    strays: np.ndarray
    negatives: np.ndarray

    @property
    def positive(self) -> np.ndarray:
        return np.arange(sum(map(len, vars(self).values()))) < len(self.positives)

    @property
    def stray(self) -> np.ndarray:
        return ~self.positive & (np.arange(len(self.positive)) < len(self.positives) + len(self.strays))

    def pick(self, of_people: np.ndarray, of_negatives: np.ndarray) -> np.ndarray:
        """The training set's rows of any array that follows the people, and the negatives."""
        return np.concatenate(
            [of_people[self.positives], of_people[self.strays], of_negatives[self.negatives]]
        )


def sample_sizes(data: CropSet, people: int | None, negatives: int | None) -> tuple[int, int]:
    """By default, as many as leave people enough to replace 30% of three times as many negatives."""
    for kind, asked, had in [
        ("people", people, len(data.people)),
        ("negatives", negatives, len(data.negatives)),
    ]:
        if asked is not None and not 1 <= asked <= had:
            raise InputError(f"{asked:,} {kind} were asked for, but the data has {had:,} to learn from")
    if people is None:
        people = PEOPLE if len(data.people) >= 1.9 * PEOPLE else max(1, int(0.45 * len(data.people)))
    return people, negatives or min(NEGATIVES_A_PERSON * people, len(data.negatives))


def mixes(data: CropSet, people: int, negatives: int, levels: list[float], seed: int) -> list[Mix]:
    """One for each level. All have the same positives, whose photos supply no strays."""
    rng = np.random.default_rng([seed, 0])
    counts = [round(level * negatives) for level in levels]
    sources = np.unique(data.people.sources, return_inverse=True)[1]
    positives, spare = max(
        (_divide(sources, people, rng) for _ in range(_ATTEMPTS)), key=lambda two: len(two[1])
    )
    if max(counts) > len(spare):
        raise InputError(
            f"noise of {max(levels):.0%} in {negatives:,} negatives needs {max(counts):,} stray people, but "
            f"only {len(spare):,} are left beside the {people:,} positives; lower --noise, --negatives or "
            "--positives"
        )
    spare, clean = rng.permutation(spare), rng.permutation(len(data.negatives))
    return [Mix(positives, spare[:count], clean[: negatives - count]) for count in counts]


def _divide(sources: np.ndarray, wanted: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """`wanted` samples from as few spoilt photos as may be, and all the samples of the other photos."""
    sizes = np.bincount(sources)
    taken, room, order = np.zeros(len(sizes), bool), wanted, rng.permutation(len(sizes))
    for source in order.tolist():
        if sizes[source] <= room:
            taken[source], room = True, room - sizes[source]
    if room:
        taken[min(order[~taken[order]], key=sizes.__getitem__)] = True
    return np.flatnonzero(taken[sources])[:wanted], np.flatnonzero(~taken[sources])
