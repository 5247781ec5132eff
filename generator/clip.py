"""A clip of people who walk along paths, and keep their identities."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scenes import Camera, InputError
from .body.gait import Gaits
from .body.people import Crowd, People
from .composer import ComposedFrame, Composer, Treatment
from .paths import Track, plan_tracks
from .population import Population
from .render.light import Light
from .scenery.plaza import PLAZA_AMBIENCE, paper_camera, plaza


@dataclass(frozen=True, eq=False)
class Clip:
    """`count` frames, each a function of the seed and its number alone. Iterate over it, or over `frames`."""

    composer: Composer
    background: np.ndarray
    count: int
    fps: float
    seed: int
    tracks: tuple[Track, ...]

    @classmethod
    def plan(
        cls,
        composer: Composer,
        background: np.ndarray,
        count: int,
        seed: int = 0,
        fps: float = 10.0,
        people: int = 8,
    ) -> "Clip":
        """A clip with about `people` on the scene at a time."""
        if not 0.1 <= fps <= 240:
            raise InputError(f"the frame rate must lie between 0.1 and 240, not {fps:g}")
        rng = np.random.default_rng([seed, 2])
        tracks = plan_tracks(
            composer.camera, composer.places(), composer.population, people, count / fps, rng
        )
        return cls(composer, background, count, fps, seed, tuple(tracks))

    @classmethod
    def on_plaza(
        cls, count: int, seed: int = 0, fps: float = 10.0, people: int = 8, camera: Camera | None = None
    ) -> "Clip":
        """A clip of the generated plaza; through the paper's camera, unless another is given."""
        camera = camera or paper_camera()
        background, walkable = plaza(camera, seed)
        composer = Composer(
            camera, PLAZA_AMBIENCE, Population(standing=0.15), walkable=walkable, smooth_px=200
        )
        return cls.plan(composer, background, count, seed, fps, people)

    @property
    def camera(self) -> Camera:
        return self.composer.camera

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[ComposedFrame]:
        return self.frames(range(self.count))

    def during(self, indices: range) -> "Clip":
        """The same clip, knowing only the people of those frames: less to send to another machine."""
        start_s, stop_s = indices.start / self.fps, indices.stop / self.fps
        return replace(self, tracks=tuple(track for track in self.tracks if track.present(start_s, stop_s)))

    def frames(self, indices: range) -> Iterator[ComposedFrame]:
        rng = np.random.default_rng([self.seed, 3])
        light = self.composer.ambience.light or Light.draw(rng)
        tracks, cast = self.during(indices).tracks, {}
        for index in indices:
            time_s, rng = index / self.fps, np.random.default_rng([self.seed, 4, index])
            present = [track for track in tracks if track.present(time_s, time_s)]
            cast = {each.identity: cast.get(each.identity) or self._actor(each) for each in present}
            background = self._noisy(rng)
            if not present:
                yield self.composer.compose(background, rng, 0)
                continue
            people, gaits, treatments, strides = zip(*cast.values(), strict=True)
            tones = np.concatenate([each.tones for each in treatments])
            treatment = Treatment(light, tones, np.concatenate([each.blur_px for each in treatments]), 0.35)
            crowd = self._crowd(People.join(people), Gaits.join(gaits), np.array(strides), present, time_s)
            frame = self.composer.draw(background, crowd, rng, treatment)
            yield replace(frame, identities=np.array(list(cast)))

    def _actor(self, track: Track) -> tuple[People, Gaits, Treatment, int]:
        """Who walks a track, and how; the last is the number of their captured stride, or -1."""
        rng, population = np.random.default_rng([self.seed, 5, track.identity]), self.composer.population
        person, gait = population.individuals(np.array([track.pace]), rng)
        treatment = self.composer.treatment(self.background, track.rows[None, len(track.rows) // 2, :2], rng)
        stride = population.strides.choose(gait.running[0], rng) if population.strides else -1
        return person, gait, treatment, stride

    def _crowd(
        self, people: People, gaits: Gaits, strides: np.ndarray, tracks: list[Track], time_s: float
    ) -> Crowd:
        x, y, heading, walked, share = np.array([track.at(time_s) for track in tracks], float).T
        start, share = 0.37 * np.array([track.identity for track in tracks]), share.clip(0, 1)
        pose, lift = gaits.slowed(share * (strides < 0)).pose(
            walked / gaits.cycle_m(people.heights_m) + start
        )
        if captured := self.composer.population.strides:
            pose = captured.pose(strides, walked / people.heights_m + start, share, pose)
        return Crowd(people, pose, np.column_stack([x, y]), heading % 360, lift * (strides < 0))

    def _noisy(self, rng: np.random.Generator) -> np.ndarray:
        """The background with fresh sensor noise, lest only people flicker."""
        height, width = self.background.shape[:2]
        grain = self.composer.ambience.grain(rng).round().astype(np.int8)
        tiled = np.tile(grain, (height // len(grain) + 1, width // len(grain) + 1, 1))[:height, :width]
        return cv2.add(self.background, tiled, dtype=cv2.CV_8U)
