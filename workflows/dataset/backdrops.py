"""The pictures that a data set's people are drawn on: cleared footage, given pictures, or generated ones."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ...generator import Ambience, Composer, Population
from ...generator.backgrounds import Clearing, Doubt, box_mask, paint_out, walked_ground, with_foreground
from ...generator.daylight import measure_light
from ...generator.export import Backdrop, DatasetSettings, backdrops_needed
from ...generator.pictures import plain_background, read_pictures
from ...generator.scenery.plaza import PLAZA_AMBIENCE, plaza
from ...scenes import Camera, Footage, InputWarning, Scene
from ...scenes.footage import scaled
from ...scenes.footage.movers import find_movers, motion_size
from ...scenes.geometry.areas import polygon_mask, rescaled

if TYPE_CHECKING:
    from .search import Search

_MOST_FRAMES, _FRAME_BYTES = 48, 144 << 20  # read from one clip
_MOST_BACKDROPS, _BACKDROP_BYTES = 256, 96 << 20
_MOST_CLIPS, _PLAZAS, _PLAIN_BACKDROPS = 8, 4, 32
_SMOOTH_PX = 240
_NOBODY = np.zeros((0, 4)), np.zeros((0, 2))
_SHORTEST_CLIP_S = 10


@dataclass(frozen=True, eq=False)
class BackdropMaker:
    scene: Scene
    camera: Camera
    settings: DatasetSettings
    population: Population

    def without_footage(self) -> Iterator[Backdrop]:
        settings, size = self.settings, self.camera.size
        if settings.backgrounds in (None, "plaza"):
            # Stills get new weather each; only a clip adds noise to its background.
            ambience = (
                PLAZA_AMBIENCE if settings.format == "mot" else replace(PLAZA_AMBIENCE, light=None, noise=0.0)
            )
            for number in range(min(self._most, _PLAZAS)):
                image, walkable = plaza(self.camera, settings.seed * _PLAZAS + number)
                yield Backdrop(image, self._composer(ambience, walkable), "plaza")
        elif settings.backgrounds == "plain":
            rng, composer = np.random.default_rng([settings.seed, 9]), self._composer(Ambience())
            for _ in range(min(self._most, _PLAIN_BACKDROPS)):
                yield Backdrop(plain_background(size, rng), composer, "plain")
        else:
            doubts = self._everywhere("a given picture, which was not searched for people")
            for name, image in read_pictures(str(settings.backgrounds), size, self._most).items():
                yield Backdrop(image, self._composer(Ambience.measure(image[None], image)), name, 0, doubts)

    def from_footage(self, search: "Search | None", usable: Callable[[Footage], int]) -> Iterator[Backdrop]:
        """From the first `usable` frames of each clip in turn, so that a small data set has some of each."""
        clips = self.scene.clips[: min(_MOST_CLIPS, self._most)]
        wanted = -(-self._most // len(clips))
        cleared, feet = zip(*(self._clear(clip, usable(clip), search, wanted) for clip in clips), strict=True)
        walkable = None
        if not self.scene.walkable:
            masks = [
                walked_ground(self.camera, *each)
                for each in zip(feet, (c[0].image for c in cleared), strict=True)
            ]
            if found := [mask for mask in masks if mask is not None]:
                walkable = np.maximum.reduce(found)
                if self.settings.format == "crops":
                    walkable = with_foreground(self.camera, walkable)
            else:
                warnings.warn(
                    "too few people walk in the footage to show where they can, so they are put anywhere "
                    "below the horizon; give a walkable area in a scene file",
                    InputWarning,
                    stacklevel=2,
                )
        composers = [self._composer(backdrops[0].composer.ambience, walkable) for backdrops in cleared]
        for turn in zip_longest(*cleared):
            yield from (
                replace(each, composer=own) for each, own in zip(turn, composers, strict=True) if each
            )

    @property
    def _most(self) -> int:
        each = self._bytes * (3 if self.settings.negative_count else 1)  # with two frames as filmed
        return min(backdrops_needed(self.settings), _MOST_BACKDROPS, max(_BACKDROP_BYTES // each, 2))

    @property
    def _bytes(self) -> int:
        return 3 * self.camera.width * self.camera.height

    def _everywhere(self, why: str) -> tuple[Doubt, ...]:
        return (Doubt(why, (0, 0, *self.camera.size)),)

    def _composer(self, ambience: Ambience, walkable: np.ndarray | None = None) -> Composer:
        """A walkable area in the scene file takes the place of `walkable`."""
        if self.scene.walkable:
            walkable = polygon_mask(self.scene.walkable, self.camera.size)
        renderer, occluders = self.settings.renderer, self.scene.occluders
        composer = Composer(self.camera, ambience, self.population, renderer, walkable, occluders, _SMOOTH_PX)
        composer.places()  # refuses a camera that has no room for anyone
        return composer

    def _clear(
        self, clip: Footage, end: int, search: "Search | None", wanted: int
    ) -> tuple[list[Backdrop], np.ndarray]:
        """The emptiest of a clip's first `end` frames without their people, and those people's feet."""
        camera, count = self.camera, min(end, _MOST_FRAMES, max(_FRAME_BYTES // self._bytes, 5))
        indices = np.linspace(0, end - 1, count).round().astype(int)
        frames = clip.read(indices, camera.size)
        people, feet = zip(*(search.people(frame) if search else _NOBODY for frame in frames), strict=True)
        clearing = Clearing.of(frames, people)
        if search:
            still, suspects = search.standing_still(clearing.plate)
            clearing = clearing.without(still)
            doubts = _doubts("something that never moves looks like a person", suspects)
        else:
            doubts = self._everywhere("the footage was not searched for people who stand still")
        light = measure_light(camera, frames, clearing.plate, people, feet)
        composer = self._composer(replace(Ambience.measure(frames, clearing.plate), light=light))
        doubts += clearing.doubts
        if end / clip.fps < _SHORTEST_CLIP_S:
            doubts += self._everywhere("the footage is too short for everyone to move on")

        original = cache(lambda slot: frames[slot].copy())
        backdrops = []
        for slot in np.argsort([len(boxes) for boxes in people], kind="stable")[:wanted].tolist():
            image = clearing.emptied(slot)
            left, _ = search.people(image) if search else _NOBODY
            image = paint_out(image, box_mask(left, camera.size))
            own = _doubts("something like a person was painted out", left)
            pair = sorted({slot, (slot + count // 2) % count}) if self.settings.negative_count else []
            originals = {int(indices[each]) + 1: original(each) for each in pair}
            backdrops.append(
                Backdrop(image, composer, clip.path.name, int(indices[slot]) + 1, doubts + own, originals)
            )
        return backdrops, np.concatenate(feet) if search else _movers_feet(camera, frames)


def _doubts(why: str, boxes: np.ndarray) -> tuple[Doubt, ...]:
    return tuple(Doubt(why, tuple(map(round, box))) for box in boxes.tolist())


def _movers_feet(camera: Camera, frames: np.ndarray) -> np.ndarray:
    """Of a moving shape's two ends, the feet are the one that seems to stand nearer the camera."""
    size = motion_size(camera.size)
    tips = rescaled(
        find_movers(np.array([scaled(frame, size) for frame in frames]))["tips"], size, camera.size
    )
    away = np.nan_to_num(np.linalg.norm(camera.ground(tips) - camera.position[:2], axis=-1), nan=np.inf)
    return tips[np.arange(len(tips)), away.argmin(axis=1)]
