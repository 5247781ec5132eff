"""Rendered people on a real background, with everything that is known about them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..scenes import Camera, InputError
from ..scenes.geometry.areas import rescaled
from .ambience import Ambience
from .body.catalogue import Catalogue, Outfits
from .body.fabrics import patterns
from .body.paint import Paint
from .body.people import Crowd, wardrobe
from .body.skeleton import KEYPOINTS
from .population import Places, Population
from .render import open_renderer
from .render.canvas import Canvas, occluder_depth
from .render.light import Light
from .render.shadows import darken
from .render.shot import Shot
from .scenery.effects import EFFECTS
from .scenery.things import THINGS, build_things, pick_things, stock

CLUTTER = (*THINGS, "shadow", *EFFECTS)
_PLAIN, _EVERYONE = Ambience(), Population()


@dataclass(frozen=True)
class ComposedFrame:
    """A picture and its n people. Some of them may be wholly hidden, or outside the frame."""

    image: np.ndarray  # (h, w, 3) BGR uint8
    person: np.ndarray  # (h, w) int16: who is seen at each pixel, with what they carry; -1 for nobody
    part: np.ndarray  # (h, w) int8 index into PARTS; 19 for what is held, -1 for nobody
    depth: np.ndarray  # (h, w) float32 metres from the camera to people and occluders; infinite elsewhere
    boxes: np.ndarray  # (n, 4) x1 y1 x2 y2 of the whole clothed body, unclipped, without what it carries
    visibility: np.ndarray  # (n,) share of the person that is in the frame and not hidden
    ground: np.ndarray  # (n, 2) metres
    heights_m: np.ndarray  # (n,)
    heading_deg: np.ndarray  # (n,) anticlockwise from the world's x axis
    keypoints: np.ndarray  # (n, 17, 3): x and y in pixels, and metres from the camera
    extents: np.ndarray  # (n, 4) like `boxes`, with what they carry
    identities: np.ndarray  # (n,) from 1; in a clip, a person keeps theirs


@dataclass(frozen=True)
class Treatment:
    """How each figure is photographed. A clip keeps one throughout."""

    light: Light
    tones: np.ndarray  # (n, 3, 4)
    blur_px: np.ndarray  # (n,)
    contact: float  # darkness of the ground at people's feet


class Composer:
    """Draws people into one camera's view. Safe to share between threads; a result depends on `rng` alone.

    `walkable` is a mask of where feet may be. `occluders` are pixel polygons round upright things, each taken
    to stand on the ground at its lowest point. People under `smooth_px` tall are supersampled.
    """

    def __init__(
        self,
        camera: Camera,
        ambience: Ambience = _PLAIN,
        population: Population = _EVERYONE,
        renderer: str = "numba",
        walkable: np.ndarray | None = None,
        occluders: Sequence[np.ndarray] = (),
        smooth_px: float = Shot.smooth_px,
    ):
        self.camera, self.ambience, self.population = camera, ambience, population
        self._renderer, self._smooth_px, self._polygons = renderer, smooth_px, occluders
        self._render = open_renderer(renderer)
        self._walkable, self._places = walkable, None
        self._occluders = occluder_depth(camera, occluders) if len(occluders) else None
        self._patterns = patterns(population.textures)

    def resized(self, size: tuple[int, int], smooth_px: float) -> "Composer":
        """The same for smaller pictures of the scene, in which blur and noise have shrunk too."""
        zoom, was = size[0] / self.camera.width, self.ambience
        ambience = replace(
            was,
            blur_px=was.blur_px * zoom,
            noise=was.noise * zoom**0.5,
            quality=was.quality if zoom == 1 else None,
        )
        polygons = [rescaled(polygon, self.camera.size, size) for polygon in self._polygons]
        return Composer(
            self.camera.resized(size),
            ambience,
            self.population,
            self._renderer,
            self._walkable,
            polygons,
            smooth_px,
        )

    @cached_property
    def fingerprint(self) -> bytes:
        """Differs between composers that draw differently."""
        digest = hashlib.sha256(repr((self.camera.to_dict(), self.ambience, self.population)).encode())
        strides = self.population.strides and self.population.strides.poses
        for array in (self._walkable, self._patterns, self.population.motions, strides, *self._polygons):
            digest.update(b"" if array is None else np.asarray(array).tobytes())
        return digest.digest()

    def places(self, feet_px: np.ndarray | None = None) -> Places:
        if feet_px is not None:
            return Places(self.camera, feet_px, self._walkable)
        self._places = self._places or Places(self.camera, None, self._walkable)
        return self._places

    def compose(
        self,
        background: np.ndarray,
        rng: np.random.Generator,
        count: int | None = None,
        feet_px: np.ndarray | None = None,
    ) -> ComposedFrame:
        """Up to `count` random people on a copy of `background`, each group at one of `feet_px` (m, 2)."""
        if count is None:
            count = int(rng.integers(*self.population.count, endpoint=True))
        if feet_px is not None and len(feet_px) > 16 * (count + 4):
            feet_px = feet_px[rng.integers(len(feet_px), size=16 * (count + 4))]
        return self.draw(background, self.population.crowd(self.places(feet_px), count, rng), rng)

    def treatment(self, background: np.ndarray, ground: np.ndarray, rng: np.random.Generator) -> Treatment:
        """Light, tone and blur for figures at `ground` (n, 2). Dark ground is taken for shade."""
        count = len(ground)
        feet = self.camera.project(np.column_stack([ground, np.zeros(count)])) / self.camera.size
        levels = cv2.resize(background[::8, ::8], (12, 12), interpolation=cv2.INTER_AREA).mean(axis=2) + 10
        column, row = (np.nan_to_num(feet) * 12).clip(0, 11).astype(int).T
        exposures = (levels[row, column] / levels.mean()) ** 0.2 * rng.lognormal(0.02, 0.16, count)
        return Treatment(
            self.ambience.light or Light.draw(rng),
            self.ambience.tones(feet, exposures, rng),
            self.ambience.blur_px * rng.uniform(0.85, 1.45, count),
            rng.uniform(0.15, 0.55),
        )

    def draw(
        self,
        background: np.ndarray,
        crowd: Crowd,
        rng: np.random.Generator,
        treatment: Treatment | None = None,
    ) -> ComposedFrame:
        """Exactly these people on a copy of `background`."""
        count, canvas = len(crowd.ground), self._canvas(background)
        boxes, extents = np.zeros((2, count, 4))
        visibility, keypoints = np.zeros(count), np.zeros((count, len(KEYPOINTS), 3))
        if count:
            treatment = treatment or self.treatment(background, crowd.ground, rng)
            mesh, joints = crowd.skin()
            shot = Shot(mesh, self.camera, treatment.light, self._smooth_px)
            flat = self.population.look == "silhouette"
            visibility = self._paint(
                canvas, background, shot, wardrobe(), crowd.people.outfits, treatment, rng, flat
            )
            boxes, extents = shot.boxes, shot.extents
            framed = boxes.clip(0, np.tile(self.camera.size, 2))
            visibility *= np.nan_to_num(_areas(framed) / _areas(boxes))
            keypoints[..., :2] = self.camera.project(joints) + 0.5
            keypoints[..., 2] = np.linalg.norm(joints - self.camera.position, axis=-1)
        return ComposedFrame(
            image=canvas.image,
            person=canvas.person,
            part=canvas.part,
            depth=canvas.depth,
            boxes=boxes,
            visibility=visibility,
            ground=crowd.ground,
            heights_m=crowd.people.heights_m,
            heading_deg=crowd.heading_deg,
            keypoints=keypoints,
            extents=extents,
            identities=np.arange(count) + 1,
        )

    def clutter(
        self,
        background: np.ndarray,
        rng: np.random.Generator,
        count: int = 8,
        feet_px: np.ndarray | None = None,
        kinds: Sequence[str] | None = None,
        time_s: float = 0.0,
    ) -> np.ndarray:
        """A copy of `background` with `count` things that are not people, or one of each of `kinds`.

        The kinds are those of `CLUTTER`. With `rng` in the same state, a later `time_s` shows the same things
        moved on: cars drive, dogs trot, lights sweep and leaves sway.
        """
        if kinds is None:
            others = rng.choice(["shadow", "shadow", *EFFECTS], count).tolist()
            kinds = list(map(str, np.where(rng.random(count) < 0.6, pick_things(count, rng), others)))
        if unknown := set(kinds) - set(CLUTTER):
            raise InputError(f"unknown clutter {min(unknown)!r}; choose from {', '.join(CLUTTER)}")
        names, candidates = np.array(kinds, str), self.places(feet_px).ground
        ground = candidates[rng.integers(len(candidates), size=len(names))]
        image = self._canvas(background).image
        for kind, place in zip(kinds, ground, strict=True):
            if kind in EFFECTS:
                EFFECTS[kind](image, self.camera, place, rng, time_s)
        if (ownerless := names == "shadow").any():
            self._stray_shadows(image, ground[ownerless], rng, time_s)
        solid = np.isin(names, THINGS)
        return self.furnish(image, names[solid].tolist(), ground[solid], rng, time_s)

    def furnish(
        self,
        background: np.ndarray,
        kinds: Sequence[str],
        ground: np.ndarray,
        rng: np.random.Generator,
        time_s: float = 0.0,
    ) -> np.ndarray:
        """A copy of `background` with a thing of each kind at each of `ground` (n, 2)."""
        canvas = self._canvas(background)
        if len(kinds):
            mesh, outfits = build_things(kinds, ground, rng, time_s)
            treatment = self.treatment(background, ground, rng)
            shot = Shot(mesh, self.camera, treatment.light, self._smooth_px)
            self._paint(canvas, background, shot, stock(), outfits, treatment, rng)
        return canvas.image

    def _stray_shadows(
        self, image: np.ndarray, ground: np.ndarray, rng: np.random.Generator, time_s: float
    ) -> None:
        """The shadows of walkers who are not themselves drawn."""
        people, gaits = self.population.individuals(np.ones(len(ground)), rng)
        heading = rng.uniform(0, 2 * np.pi, len(ground))
        pose, lift = gaits.pose(heading + 0.9 * time_s)
        ground = ground + 1.3 * time_s * np.column_stack([np.cos(heading), np.sin(heading)])
        mesh, _ = Crowd(people, pose, ground, np.degrees(heading), lift).skin()
        sun = Light(rng.uniform(0, 360), rng.uniform(15, 50), 0.7, rng.uniform(0.25, 0.6))
        darken(image, Shot(mesh, self.camera, sun), contact=0)

    def _canvas(self, background: np.ndarray) -> Canvas:
        if background.dtype != np.uint8 or background.shape != (self.camera.height, self.camera.width, 3):
            raise InputError(
                f"the background must be BGR uint8 of the camera's {self.camera.width}x{self.camera.height}, "
                f"not {background.dtype} of shape {background.shape}"
            )
        return Canvas(background.copy(), self._occluders)

    def _paint(
        self,
        canvas: Canvas,
        background: np.ndarray,
        shot: Shot,
        catalogue: Catalogue,
        outfits: Outfits,
        treatment: Treatment,
        rng: np.random.Generator,
        flat: bool = False,
    ) -> np.ndarray:
        """Draw the shot. Returns the share of each figure's pixels in the frame that is not hidden."""
        count, tones = len(shot.mesh), treatment.tones
        if flat:
            tones = np.zeros_like(tones)
            tones[..., 3] = np.where(
                rng.random(count) < 0.8, rng.uniform(0, 70, count), rng.uniform(70, 255, count)
            )[:, None]
        else:
            darken(canvas.image, shot, treatment.contact)
            if self._occluders is not None:
                cv2.copyTo(background, np.isfinite(self._occluders).view(np.uint8), canvas.image)
        details = np.nan_to_num(np.sqrt(_areas(shot.extents)) / 12).clip(4, 16).astype(int).tolist()

        def paint(figure: int) -> Paint:
            return catalogue.paint(shot.mesh, outfits, self._patterns, figure, details[figure])

        grain, covered, seen = self.ambience.grain(rng), np.ones(count), np.zeros(count)
        windows = []
        for sprite in self._render(shot, paint):
            figure, (left, top) = sprite.figure, sprite.corner
            covered[figure] = max(canvas.lay(sprite, tones[figure], treatment.blur_px[figure], grain), 1)
            height, width = (side // sprite.samples for side in sprite.depth.shape)
            windows.append((figure, np.s_[top : top + height, left : left + width]))
        for figure, window in windows:
            seen[figure] = np.count_nonzero(canvas.person[window] == figure)
        self.ambience.compress(canvas.image, canvas.touched)
        return seen / covered


def _areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
