"""Cars, dogs, bins, trees and the rest of assets/things.toml."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..body.catalogue import Catalogue, Outfits, choose
from ..body.skeleton import read_asset, turn
from ..body.tubes import SIDES, Mesh, Tubes

_DESCRIPTION = read_asset("things.toml")
_ITEMS = {name: entry for name, entry in _DESCRIPTION["items"].items() if "slot" in entry}
THINGS = tuple(_ITEMS)


@cache
def stock() -> Catalogue:
    return Catalogue(Tubes.describe(_DESCRIPTION["tubes"]), _DESCRIPTION)


def pick_things(count: int, rng: np.random.Generator) -> list[str]:
    odds = np.tile([entry["odds"][0] for entry in _ITEMS.values()], (count, 1))
    return [THINGS[index] for index in choose(odds, rng)]


def build_things(
    kinds: Sequence[str], ground: np.ndarray, rng: np.random.Generator, time_s: float = 0.0
) -> tuple[Mesh, Outfits]:
    """One thing of each kind, of random size and heading, that is at `ground` (n, 2) when `time_s` is 0."""
    count, tubes = len(kinds), stock().tubes
    outfits = stock().draw(np.zeros(count, int), rng)
    outfits.amounts[:] = np.eye(len(stock().item))[[stock().item[kind] for kind in kinds]]
    speeds = np.array([_ITEMS[kind].get("speed", 0) for kind in kinds]) * rng.uniform(0.6, 1.3, count)
    sizes = rng.lognormal(0, np.where(speeds > 2, 0.05, 0.16)[:, None], (count, 3))
    turns, phases = turn(rng.uniform(0, 360, count)), rng.uniform(0, 2 * np.pi, count)

    centres, leafy = np.tile(tubes.centre, (count, 1, 1)), np.zeros((count, len(tubes.level)), bool)
    for centre, leaves, kind, phase in zip(centres, leafy, kinds, phases, strict=True):
        for pair, name in enumerate(_ITEMS[kind].get("swings", [])):
            legs = centre[rings := tubes.named(name)]
            swing = 0.45 * np.sin(phase + 11 * time_s) * (-1) ** pair * np.sign(legs[:, 1])
            centre[rings, 0] += swing * (legs[:, 2].max() - legs[:, 2])
        for name in _ITEMS[kind].get("sways", []):
            leaves |= tubes.named(name)
        centre[leaves, 0] += 0.06 * np.sin(phase + 2.2 * time_s) * centre[leaves, 2]

    shown = stock().shown(outfits)
    owners, rings = np.nonzero(shown)
    to_world = (turns * sizes[:, None])[owners]
    places = np.column_stack([ground, np.zeros(count)]) + turns[:, :, 0] * speeds[:, None] * time_s
    axes = (tubes.axes * tubes.radii[..., None])[rings] @ to_world.swapaxes(1, 2)
    mesh = Mesh.loft(tubes, shown, (to_world @ centres[shown][..., None])[..., 0] + places[owners], axes)
    ragged = rng.normal(0, 0.13, (len(rings), SIDES, 3)) * (leafy[shown] * mesh.radii)[:, None, None]
    mesh.vertices[:] += ragged
    return mesh, outfits
