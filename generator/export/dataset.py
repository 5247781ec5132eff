"""A data set as a function of its settings and a sample's number."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...scenes import Camera
from ...scenes.footage import scaled
from ..backgrounds import Doubt
from ..clip import Clip
from ..composer import Composer
from ..population import Places
from .crops import PERSON_PX, Crop, Negative, Windows, cut_negatives, draw_crops
from .labels import Sample, label_people
from .settings import DatasetSettings

BAG_SIZE = 2
_CROP_SMOOTH_PX = 70
_SHARDS = {"coco": 8, "yolo": 8, "mot": 32, "crops": 256}  # samples that are made together, on one background


def _shard_count(settings: DatasetSettings) -> int:
    return -(-max(settings.count, settings.negative_count) // _SHARDS[settings.format])


def backdrops_needed(settings: DatasetSettings) -> int:
    """More would go unused."""
    return 1 if settings.format == "mot" else _shard_count(settings)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A picture to draw people on, and where it came from."""

    image: np.ndarray
    composer: Composer
    source: str
    frame: int = 0  # from 1 in a clip; 0 for a picture
    doubts: tuple[Doubt, ...] = ()
    originals: dict[int, np.ndarray] = field(default_factory=dict)  # frames far apart, as filmed, by number


@dataclass(frozen=True, eq=False)
class Shard:
    """A run of samples with all that it takes to make them, and no more: it may travel to another machine."""

    settings: DatasetSettings
    number: int
    backdrop: Backdrop
    clip: Clip | None

    @property
    def indices(self) -> range:
        return self._run_of(self.settings.count)

    @property
    def negative_indices(self) -> range:
        return self._run_of(self.settings.negative_count)

    def _run_of(self, count: int) -> range:
        size = _SHARDS[self.settings.format]
        return range(count)[self.number * size : (self.number + 1) * size]

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *key])

    def samples(self) -> Iterator[Sample]:
        composer, image = self.backdrop.composer, self.backdrop.image
        stills = (composer.compose(image, self._rng(6, index)) for index in self.indices)
        frames = stills if self.clip is None else self.clip.frames(self.indices)
        for index, frame in zip(self.indices, frames, strict=True):
            yield Sample(index, frame.image, label_people(frame), bool(self.backdrop.doubts))

    def crops(self) -> Iterator[Crop]:
        """People far larger than a crop are drawn in a smaller copy of the scene."""
        composer, camera = self.backdrop.composer, self.backdrop.composer.camera
        usual_px = np.percentile(Windows.standing(camera, composer.places().ground[:500]).heights_px, 30)
        zoom = float(np.clip(PERSON_PX / usual_px, 64 / min(camera.size), 1))
        size = (round(camera.width * zoom), round(camera.height * zoom)) if zoom < 0.8 else camera.size
        composer = composer.resized(size, _CROP_SMOOTH_PX)
        image = scaled(self.backdrop.image, composer.camera.size)
        for crop in draw_crops(composer, image, len(self.indices), self._rng(7, self.number)):
            yield replace(crop, height_px=crop.height_px * camera.height / composer.camera.height)

    def negatives(self) -> Iterator[Negative]:
        """Their `frame` is its number in the source, and bags are numbered through the whole data set."""
        wanted, camera = self.negative_indices, self.backdrop.composer.camera
        if not wanted:
            return
        originals = self.backdrop.originals or {self.backdrop.frame: self.backdrop.image}
        size = min(BAG_SIZE, len(originals))
        frames, numbers, rng = list(originals.values()), list(originals), self._rng(8, self.number)
        cut = cut_negatives(camera, Places(camera).ground, frames, -(-len(wanted) // size), rng, size)
        for index, negative in zip(wanted, cut, strict=False):
            yield replace(negative, bag=index - index % size, frame=numbers[negative.frame])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Iterating gives the `Sample`s, or for the crops format the `Crop`s, that would be written."""

    settings: DatasetSettings
    backdrops: tuple[Backdrop, ...]

    @property
    def camera(self) -> Camera:
        return self.backdrops[0].composer.camera

    def __len__(self) -> int:
        return self.settings.count

    def __iter__(self) -> Iterator[Sample | Crop]:
        for shard in map(self.shard, range(self.shard_count)):
            yield from shard.crops() if self.settings.format == "crops" else shard.samples()

    def negatives(self) -> Iterator[Negative]:
        for shard in map(self.shard, range(self.shard_count)):
            yield from shard.negatives()

    @property
    def shard_count(self) -> int:
        return _shard_count(self.settings)

    @property
    def backdrops_used(self) -> int:
        return min(len(self.backdrops), backdrops_needed(self.settings))

    def shard(self, number: int) -> Shard:
        backdrop = self.backdrops[number % self.backdrops_used]
        shard = Shard(self.settings, number, backdrop, None)
        if not shard.negative_indices:
            shard = replace(shard, backdrop=replace(backdrop, originals={}))
        return (
            replace(shard, clip=self._clip.during(shard.indices)) if self.settings.format == "mot" else shard
        )

    @cached_property
    def _clip(self) -> Clip:
        settings, backdrop = self.settings, self.backdrops[0]
        people = sum(settings.per_frame) // 2
        return Clip.plan(
            backdrop.composer, backdrop.image, settings.count, settings.seed, settings.fps, people
        )

    def fingerprint(self) -> str:
        """Changes with anything but the code that decides the samples."""
        digest = hashlib.sha256(json.dumps(self.settings.recorded()).encode())
        for backdrop in self.backdrops:
            digest.update(np.ascontiguousarray(backdrop.image).data)
            digest.update(backdrop.composer.fingerprint)
        return digest.hexdigest()[:32]
