"""Items that reshape and paint a set of tubes: people's clothes, or things in the street."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from .fabrics import BUILT_IN, TILE, creases
from .paint import Paint, lay_patches
from .tubes import Mesh, Tubes


class Rows:
    """For a dataclass whose fields all have a row for each figure."""

    def take(self, rows: np.ndarray | list[int]) -> Self:
        values = (getattr(self, field.name) for field in fields(self))  # pyright: ignore[reportArgumentType]
        return type(self)(*(value.take(rows) if isinstance(value, Rows) else value[rows] for value in values))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]  # pyright: ignore[reportArgumentType]
        columns = ([getattr(batch, name) for batch in batches] for name in names)
        return cls(
            *(each[0].join(each) if isinstance(each[0], Rows) else np.concatenate(each) for each in columns)
        )


@dataclass(frozen=True)
class Outfits(Rows):
    """What each of n figures wears, and in which colours."""

    amounts: np.ndarray  # (n, items) how strongly each item shapes the figure; 0 where it is not worn
    colours: np.ndarray  # (n, colours, 2, 3) BGR: the ground colour, and the pattern's
    tiles: np.ndarray  # (n, colours, 3) pattern, creases, and the offset into both
    folds: np.ndarray  # (n, colours) depth of the creases
    hems: np.ndarray  # (n, items) in -1..1


def choose(odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An index along the last axis of `odds` for each of its rows."""
    total = np.cumsum(odds, axis=-1)
    return (total <= rng.random((*odds.shape[:-1], 1)) * total[..., -1:]).sum(axis=-1)


class Catalogue:
    """The `items` and `colours` of a file in assets/; clothes.toml explains the notation."""

    def __init__(self, tubes: Tubes, description: dict[str, Any]):
        items, colours = description["items"], description["colours"]
        self.tubes, self._texels = tubes, np.array(description["texels"], float)
        self.item = {name: index for index, name in enumerate(items)}
        self.colour = {name: index for index, name in enumerate(colours)}
        self.shapes = np.zeros((len(items), len(tubes.level), 3))
        self.shows = np.zeros((len(items), len(tubes.level)))
        self.bulk = np.zeros(len(items))
        patches, reach = [], []
        for index, name in enumerate(items):
            for entry in _lineage(items, name):
                self._add_shape(index, entry)
                for tube, low, high, colour, *sector in entry.get("paint", []):
                    sector = np.array(sector or [0, 181, 181]) / 180
                    patches.append([low, high, self.colour[colour], *sector, index, entry.get("hem", 0)])
                    reach.append(tubes.named(tube))
        self._patches, self._reach = np.array(patches), np.array(reach)
        self._slots = {entry["slot"]: [] for entry in items.values() if "slot" in entry}
        for slot in self._slots:
            self._slots[slot] = [e["odds"] if e.get("slot") == slot else [0, 0] for e in items.values()]
        self._odds = np.array(list(self._slots.values()), float).transpose(2, 0, 1)
        longest = max(len(entry["choices"]) for entry in colours.values())
        self._palettes = np.zeros((len(colours), longest, 4))
        for palette, entry in zip(self._palettes, colours.values(), strict=True):
            palette[: len(entry["choices"])] = entry["choices"]
        self._folds = np.array([entry["folds"] for entry in colours.values()])
        self._patterned = np.array([entry.get("patterned", 0) for entry in colours.values()])

    def _add_shape(self, item: int, entry: dict[str, Any]) -> None:
        self.bulk[item] += entry.get("bulk", 0)
        for name in entry.get("tubes", []):
            self.shows[item, self.tubes.named(name)] = 1
        for name, rows in entry.get("shape", {}).items():
            rings = self.tubes.named(name) & (self.tubes.radii[:, 0] > 0)
            levels, *changes = np.array(rows).T
            for column, change in enumerate(changes):
                self.shapes[item, rings, column] += np.interp(self.tubes.level[rings], levels, change, 0, 0)

    def draw(self, kinds: np.ndarray, rng: np.random.Generator) -> Outfits:
        """Random outfits. `kinds` (n,) says which column of the odds holds for each figure."""
        count, colour_count = len(kinds), len(self.colour)
        amounts = np.zeros((count, len(self.item)))
        chosen = choose(self._odds[kinds], rng)
        np.put_along_axis(amounts, chosen, rng.uniform(0.65, 1.4, chosen.shape), axis=1)

        odds = np.broadcast_to(
            self._palettes[:, None, :, 0], (count, colour_count, 2, self._palettes.shape[1])
        )
        colours = self._palettes[np.arange(colour_count)[:, None], choose(odds, rng), :0:-1]
        colours *= np.exp(
            rng.normal(0, 0.13, (count, colour_count, 2, 1)) + rng.normal(0, 0.035, colours.shape)
        )
        tiles = rng.integers([1, 0, 0], [BUILT_IN, len(creases()), TILE * TILE], (count, colour_count, 3))
        tiles[..., 0] *= rng.random((count, colour_count)) < self._patterned
        folds = self._folds * rng.uniform(0.4, 1.5, (count, colour_count))
        return Outfits(amounts, np.minimum(colours, 245), tiles, folds, rng.uniform(-1, 1, amounts.shape))

    def shown(self, outfits: Outfits) -> np.ndarray:
        """(n, r): the rings that each figure has."""
        return ~self.tubes.optional | ((outfits.amounts != 0) @ self.shows > 0)

    def paint(self, mesh: Mesh, outfits: Outfits, patterns: np.ndarray, figure: int, detail: int) -> Paint:
        """One figure's paint, with `detail` rows to a band."""
        rings = mesh.rings[mesh.span(figure)]
        levels, worn, hems = self.tubes.level[rings], outfits.amounts[figure], outfits.hems[figure]
        slots = lay_patches(rings, levels, self._patches, self._reach, worn, hems, detail)
        cloth = outfits.colours[figure], outfits.tiles[figure], outfits.folds[figure]
        return Paint(slots, levels, *cloth, patterns, self._texels)


def _lineage(items: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [
        *(entry for other in items[name].get("like", []) for entry in _lineage(items, other)),
        items[name],
    ]
