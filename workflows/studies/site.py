"""Crops from one camera's view: rendered people, windows of its footage, and labelled people."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...detector.boxes import around, overlaps, sides
from ...detector.evaluation import Annotations, Frames, read_labels
from ...detector.evaluation.pairing import pair_frames
from ...generator import Ambience, Composer, Population
from ...generator.clip import Clip
from ...generator.export.crops import CROP_SIZE, LEAST_VISIBILITY, Windows, draw_crops
from ...generator.population import Places
from ...scenes import Camera, Footage, InputError, Scene, background_plate, estimate_camera
from ...scenes.geometry.areas import polygon_mask
from .crops import CropSet, Samples

_FRAMES = 24  # of unlabelled footage
_MOST_LABELLED_FRAMES = 200
_LEARNT_SHARE, _GAP_SHARE = 0.45, 0.1  # of the labelled frames; the test has the rest
_NEGATIVES, _TEST_NEGATIVES, _TEST_PEOPLE = 3000, 10_000, 500
_MOST_PEOPLE_A_FRAME, _MOST_NEGATIVE_OVERLAP = 50, 0.2
_ASPECT, _LEAST_HEIGHT_PX = 0.41, 32
_SYNTHETIC = "All people here are rendered, so the figures are synthetic."

Labelled = tuple[str, np.ndarray, np.ndarray, np.ndarray]
"""A frame's name and image, its boxes, and which of them are people to use."""


@dataclass(frozen=True, eq=False)
class Site:
    """`frames` (n, h, w, 3) are unlabelled. `known` has the people and clean negatives of a labelled clip."""

    camera: Camera
    frames: np.ndarray
    plate: np.ndarray
    ambience: Ambience
    about: str
    inputs: tuple[Path, ...] = ()
    walkable: np.ndarray | None = None
    known: CropSet | None = None
    least_height_px: float = _LEAST_HEIGHT_PX

    @classmethod
    def of(cls, scene: Scene, test: str | Path | None = None, labels: str | Path | None = None) -> "Site":
        """`test` is another clip of the scene's camera, and `labels` its people, as `evaluate` reads them."""
        if (test is None) != (labels is None):
            raise InputError("--test and --labels go together: another clip of the camera, and its labels")
        if not scene.clips:
            raise InputError("the study needs the scene's footage")
        truth = None if test is None or labels is None else _Truth.read(scene, Path(test), Path(labels))
        camera = scene.camera or estimate_camera(scene.clips)
        share = max(_FRAMES // len(scene.clips), 2)
        frames = np.concatenate(
            [clip.read(clip.spread(share), camera.size) for clip in scene.clips[:_FRAMES]]
        )
        plate = background_plate(frames)
        about = f"The scene of {scene.clips[0].path}."
        walkable = polygon_mask(scene.walkable, scene.size) if scene.walkable else None
        site = cls(camera, frames, plate, Ambience.measure(frames, plate), about, scene.files, walkable)
        if truth is None:
            return site
        heights = sides(truth.labels.boxes[~truth.labels.ignored])[:, 1]
        least = max(float(heights.min()) * camera.height / truth.clip.size[1], _LEAST_HEIGHT_PX)
        site = replace(
            site, inputs=(*scene.files, truth.clip.path, Path(labels or "")), least_height_px=least
        )
        return site._knowing(len(truth.shown), truth.frames(camera.size))

    @classmethod
    def generated(cls, seed: int = 0, camera: Camera | None = None, labelled_frames: int = 80) -> "Site":
        """The generated plaza, with frames far enough apart to show different people."""
        clip = Clip.on_plaza(_FRAMES + labelled_frames, seed, fps=0.25, people=14, camera=camera)
        frames = np.array([frame.image for frame in clip.frames(range(_FRAMES))])
        plate, about = background_plate(frames), f"A generated plaza. {_SYNTHETIC}"
        site = cls(clip.camera, frames, plate, Ambience.measure(frames, plate), about)
        labelled = (
            (f"frame {number}", frame.image, frame.boxes, site._usable(frame.boxes, frame.visibility))
            for number, frame in enumerate(clip.frames(range(_FRAMES, len(clip))), _FRAMES + 1)
        )
        return site._knowing(labelled_frames, labelled) if labelled_frames else site

    def require_labels(self) -> CropSet:
        if self.known is None:
            raise InputError(
                "this study tests on real people: give another clip with --test, and its --labels"
            )
        return self.known

    def crop_set(self, people: int = 1900, negatives: int = _NEGATIVES) -> CropSet:
        """The labelled crops; or else rendered ones, on a plate for each half of the footage."""
        if self.known is not None:
            return self.known
        if len(self.frames) < 2:
            raise InputError(f"{self.inputs[0]}: has one frame, and a test needs another")
        rng, parts = np.random.default_rng(0), []
        counts = [(people, negatives), (min(people, _TEST_PEOPLE), negatives)]
        for half, (of_people, of_negatives) in zip(np.array_split(self.frames, 2), counts, strict=True):
            plate = background_plate(half)
            empty = replace(self, frames=plate[None], plate=plate)
            windows = empty.unlabelled(of_negatives, rng)
            parts += [empty.rendered(of_people, rng), replace(windows, sources=windows.names)]
        about = f"{self.about.removesuffix(_SYNTHETIC).strip()} {_SYNTHETIC}"
        return CropSet(*parts, about=about, inputs=self.inputs)

    def rendered(self, count: int, rng: np.random.Generator, silhouettes: bool = False) -> Samples:
        """People drawn on the plate: the paper's flat silhouettes, or clothed ones."""
        population = Population(look="silhouette" if silhouettes else "clothed")
        composer = Composer(self.camera, self.ambience, population, walkable=self.walkable)
        crops = np.array([crop.image for crop in draw_crops(composer, self.plate, count, rng)])
        names = np.char.add("render ", np.arange(1, count + 1).astype(str))
        return Samples(crops, names, names)

    def unlabelled(self, count: int, rng: np.random.Generator) -> Samples:
        """Windows cut at random from the footage, at the sizes of people there. Some hold people."""
        frames = enumerate(zip(self.frames, self._windows(count, len(self.frames), rng), strict=True), 1)
        return Samples.join(_cut(f"sample {number}", frame, windows) for number, (frame, windows) in frames)

    def _windows(self, count: int, frames: int, rng: np.random.Generator) -> list[Windows]:
        """`count` windows where a person could stand, shared among some frames."""
        feet = rng.uniform(0, 1, (4 * count + 1000, 2)) * self.camera.size
        windows = Windows.standing(self.camera, Places(self.camera, feet, self.walkable).ground)
        fit = np.flatnonzero(windows.within(self.camera.size) & (windows.heights_px >= self.least_height_px))
        if not len(fit):
            raise InputError(f"this camera shows no whole person of {self.least_height_px:.0f} px or more")
        return [_take(windows, rows) for rows in np.array_split(np.resize(fit, count), frames)]

    def _usable(self, boxes: np.ndarray, visibility: np.ndarray) -> np.ndarray:
        return (visibility >= LEAST_VISIBILITY) & (sides(boxes)[:, 1] >= self.least_height_px)

    def _knowing(self, count: int, frames: Iterable[Labelled]) -> "Site":
        """With the crops of `count` labelled frames: early ones to learn from, late ones to test on."""
        learnt = max(int(_LEARNT_SHARE * count), 1)
        first_tested = learnt + int(_GAP_SHARE * count)
        rng, parts = np.random.default_rng(0), ([], [], [], [])
        shares = [*self._windows(_NEGATIVES, learnt, rng), *[None] * (first_tested - learnt)]
        shares += self._windows(_TEST_NEGATIVES, count - first_tested, rng)
        for place, ((name, image, boxes, used), windows) in enumerate(zip(frames, shares, strict=True)):
            if windows is None:
                continue
            people = _cut(
                name, image, Windows.round_boxes(rng.permutation(boxes[used])[:_MOST_PEOPLE_A_FRAME])
            )
            spots = around(
                windows.centres, np.maximum(np.abs(windows.ups), _ASPECT * windows.heights_px[:, None])
            )
            clear = overlaps(spots, np.nan_to_num(boxes)).max(axis=1, initial=0) < _MOST_NEGATIVE_OVERLAP
            of_people, of_negatives = parts[:2] if place < learnt else parts[2:]
            of_people.append(people)
            if place < learnt:
                of_people.append(replace(people, values=people.values[:, :, ::-1]))
            of_negatives.append(_cut(name, image, _take(windows, clear)))
        about = (
            f"{self.about} Labelled crops to learn from, the people mirrored too, are from the first "
            f"{learnt} labelled frames, and the test is from the last {count - first_tested}."
        )
        people, negatives, test_people, test_negatives = map(Samples.join, parts)
        return replace(
            self, known=CropSet(people, negatives, test_people, test_negatives, about, self.inputs)
        )


@dataclass(frozen=True, eq=False)
class _Truth:
    """A labelled clip. Each row of `shown` is a frame's index in the clip, and in the labels."""

    clip: Footage
    labels: Annotations
    shown: np.ndarray

    @classmethod
    def read(cls, scene: Scene, test: Path, labels: Path) -> "_Truth":
        clip = Footage.open(test)
        if any(test.samefile(each.path) for each in scene.clips):
            raise InputError(f"{test}: is also the training footage; the test needs other frames")
        truth = read_labels(labels, size=clip.size)
        truth = truth.in_pixels(np.broadcast_to(clip.size, (len(truth.frames), 2)))
        # A box a frame, scored by the frame's index, finds its way to the labels as any detection would.
        index, files = np.arange(clip.count), getattr(clip, "files", ())
        listing = Frames(tuple(file.name for file in files) or None, index + 1, complete=True)
        marks = Annotations(str(test), listing, index, np.zeros((clip.count, 4)), index.astype(float))
        paired, _ = pair_frames(truth, marks, allow_missing=True)
        if len(paired.scores) < len(truth.frames):
            raise InputError(f"{labels}: has labels for frames that {test} lacks")
        if len(truth.frames) < 2:
            raise InputError(f"{labels}: labels one frame; one is needed to learn from, and one to test on")
        shown = np.column_stack([paired.scores.astype(int), paired.frame_index])
        return cls(clip, truth, shown[:: -(-len(shown) // _MOST_LABELLED_FRAMES)])

    def frames(self, size: tuple[int, int]) -> Iterator[Labelled]:
        scale = np.tile(np.divide(size, self.clip.size), 2)
        for batch in np.array_split(self.shown, -(-len(self.shown) // _FRAMES)):
            for (index, listed), image in zip(batch, self.clip.read(batch[:, 0], size), strict=True):
                here = self.labels.take(self.labels.frame_index == listed)
                boxes = here.boxes * scale
                yield f"frame {index + 1}", image, boxes, ~here.ignored & (sides(boxes)[:, 1] >= 1)


def _take(windows: Windows, rows: np.ndarray) -> Windows:
    return Windows(windows.centres[rows], windows.ups[rows])


def _cut(source: str, image: np.ndarray, windows: Windows) -> Samples:
    names = [f"{source} at {x:.0f} {y:.0f}" for x, y in windows.centres.tolist()]
    crops = np.array([windows.cut(image, index) for index in range(len(names))], np.uint8)
    return Samples(crops.reshape(-1, *CROP_SIZE[::-1], 3), np.full(len(names), source), np.array(names, str))
