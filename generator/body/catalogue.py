"""Items that reshape and paint a set of tubes: people's clothes, or things in the street."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ...scenes.kernels import kernel
from .fabrics import BUILT_IN, TILE, creases
from .tubes import Mesh, Tubes

_TEXELS_PER_LEVEL = 3.0 * TILE  # so that a tile spans a third of a person's height


class Rows:
    """For a dataclass whose fields all have a row for each figure."""

    def take(self, rows: np.ndarray | list[int]) -> Self:
        values = (getattr(self, field.name) for field in fields(self))  # pyright: ignore[reportArgumentType]
        return type(self)(*(value.take(rows) if isinstance(value, Rows) else value[rows] for value in values))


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
        self.tubes = tubes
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
                    patches.append([index, low, high, self.colour[colour], *sector, entry.get("hem", 0)])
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

    def paint(self, mesh: Mesh, outfits: Outfits, patterns: np.ndarray, detail: int) -> np.ndarray:
        """The figures' texture, BGR uint8: `detail` rows for each ring of the mesh, once round in a row."""
        texture = np.empty((len(mesh.rings) * detail, 8 * detail, 3), np.uint8)
        items = self._patches[:, 0].astype(int)
        for figure in range(len(mesh)):
            worn = np.flatnonzero(outfits.amounts[figure, items])
            patches = self._patches[worn]
            patches[:, 1] += patches[:, 7] * outfits.hems[figure, items[worn]]
            span = mesh.span(figure)
            _paint(
                *(mesh.rings[span], self.tubes.level, self.tubes.joined, patches, self._reach[worn]),
                *(outfits.colours[figure], outfits.tiles[figure], outfits.folds[figure], patterns, creases()),
                texture[span.start * detail : span.stop * detail],
                np.empty(8 * detail, np.int64),
            )
        return texture


def _lineage(items: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [
        *(entry for other in items[name].get("like", []) for entry in _lineage(items, other)),
        items[name],
    ]


@kernel
def _paint(
    rings, levels, joined, patches, reach, colours, tiles, folds, patterns, crease_tiles, texture, slots
):
    detail, width = len(texture) // len(rings), texture.shape[1]
    for row in range(len(texture)):
        ring, step = rings[row // detail], row % detail
        if joined[ring]:
            level = levels[ring] + (levels[ring + 1] - levels[ring]) * (step + 0.5) / detail
        elif step == 0:
            level = levels[ring]
        elif step == detail - 1 and row + 1 < len(texture):  # filtering reads this row for the next tube
            ring = rings[row // detail + 1]
            level = levels[ring]
        else:
            level = -9.0
        for column in range(width):
            slots[column] = 0
        for patch in range(len(patches)):
            low, high = patches[patch, 1], patches[patch, 2]
            if reach[patch, ring] and low <= level <= high:
                half = patches[patch, 5] + (patches[patch, 6] - patches[patch, 5]) * (level - low) / (
                    high - low
                )
                for column in range(width):
                    if abs(abs((2 * column + 1) / width - 1) - patches[patch, 4]) < half:
                        slots[column] = int(patches[patch, 3])
        tile_row = int((level + 10) * _TEXELS_PER_LEVEL)
        stride = TILE / width
        for column in range(width):
            slot = slots[column]
            y = (tile_row + (tiles[slot, 2] >> 6)) & (TILE - 1)
            x = (int(column * stride) + tiles[slot, 2]) & (TILE - 1)
            crease = folds[slot] * crease_tiles[tiles[slot, 1], y, x]
            for k in range(3):
                ground = colours[slot, 0, k]
                value = ground + (colours[slot, 1, k] - ground) * patterns[tiles[slot, 0], y, x, k]
                value += crease * (18.0 + 0.42 * value)  # sheen shows creases on black cloth too
                texture[row, column, k] = 0 if value < 0 else 255 if value > 255 else int(value)
