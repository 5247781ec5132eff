"""From a scene to a data set: choosing backgrounds, clearing them of real people, and writing the samples."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from ..generator import Ambience, Composer, Population
from ..generator.backgrounds import Clearing, Doubt, box_mask, paint_out, walked_ground
from ..generator.body.retarget import read_motions
from ..generator.daylight import measure_light
from ..generator.export import (
    Backdrop,
    Dataset,
    DatasetSettings,
    backdrops_needed,
    check_folder,
    write_dataset,
)
from ..generator.pictures import plain_background, read_pictures, read_textures
from ..generator.render import open_renderer
from ..generator.scenery.plaza import PLAZA_AMBIENCE, plaza
from ..scenes import Camera, Footage, InputError, InputWarning, Scene, estimate_camera
from ..scenes.footage import scaled
from ..scenes.footage.movers import find_movers, working_size
from ..scenes.geometry.areas import rescaled
from .cluster import executor
from .outputs import check_outputs

if TYPE_CHECKING:
    from ..detector import Detector

Progress = Callable[[str, float], None]

_MOST_FRAMES, _FRAME_BYTES = 48, 200 << 20  # read from one clip
_MOST_BACKDROPS, _BACKDROP_BYTES = 256, 128 << 20
_MOST_CLIPS, _PLAZAS = 8, 4
_SMOOTH_PX = 240
_SEARCH_EFFORT = 0.25
_SUSPECT = 0.8  # of the detector's threshold: removing a bin costs less than leaving a person
_SHORTEST_CLIP_S = 10
_HOLDOUT_SHARE, _GAP_SHARE = 0.2, 0.05


def generate(
    scene: Scene,
    settings: DatasetSettings,
    out: str | Path,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write a data set to the folder `out`, or finish one that was interrupted. Returns its manifest."""
    report, out = progress or (lambda stage, done: None), Path(out)
    check_folder(out, settings)
    check_outputs([out / "manifest.json"], scene.files)
    share = 0.5 if scene.clips else 0.05
    with executor(scheduler, threads) as pool:
        dataset = open_dataset(scene, settings, threads, lambda stage, done: report(stage, share * done))
        holdout = held_out_frames(scene, settings.holdout)
        return write_dataset(
            dataset, out, pool, lambda stage, done: report(stage, share + (1 - share) * done), holdout
        )


def open_dataset(
    scene: Scene, settings: DatasetSettings, threads: int | None = None, progress: Progress | None = None
) -> Dataset:
    """The scene's data set, to iterate over. Nothing is written."""
    open_renderer(settings.renderer)
    population = Population(
        look=settings.look,
        count=settings.per_frame,
        textures=read_textures(settings.textures) if settings.textures else (),
        motions=read_motions(settings.motions) if settings.motions else None,
    )
    _holdout_start(scene, settings.holdout)
    scene = scene if scene.camera else replace(scene, camera=estimate_camera(scene.clips))
    camera = scene.camera
    assert camera is not None
    most = min(backdrops_needed(settings), _MOST_BACKDROPS, max(_BACKDROP_BYTES // _bytes(camera), 2))
    drawn = np.zeros(camera.size[::-1], np.uint8)
    for polygon in scene.walkable:
        cv2.fillPoly(drawn, [np.round(polygon).astype(np.int32)], (1,))

    def composer(ambience: Ambience, walkable: np.ndarray | None = None) -> Composer:
        mask = drawn if scene.walkable else walkable
        made = Composer(camera, ambience, population, settings.renderer, mask, scene.occluders, _SMOOTH_PX)
        made.places()  # refuses a camera that has no room for anyone
        return made

    if scene.clips and not settings.backgrounds:
        report = progress or (lambda stage, done: None)
        detector = _detector(scene, settings, threads, lambda stage, done: report(stage, 0.8 * done))
        report("Removing real people", 0.8)
        return Dataset(settings, _from_footage(scene, camera, settings, detector, composer, most))
    return Dataset(settings, tuple(_without_footage(camera, settings, composer, most)))


def held_out_frames(scene: Scene, count: int) -> Iterator[tuple[str, np.ndarray]]:
    """Real frames from the end of the last clip, from which no background is taken; named by their number."""
    if count:
        clip = scene.clips[-1]
        indices = np.linspace(_holdout_start(scene, count), clip.count - 1, count).round().astype(int)
        for batch in np.array_split(indices, -(-count // 16)):
            yield from zip((f"{index + 1:06d}" for index in batch), clip.read(batch, scene.size), strict=True)


def _holdout_start(scene: Scene, count: int) -> int:
    if not count:
        return 0
    if not scene.clips:
        raise InputError("holding out real frames needs footage")
    clip = scene.clips[-1]
    if count > clip.count // 2:
        raise InputError(f"{clip.path}: has {clip.count} frames, of which at most half can be held out")
    return clip.count - max(count, round(_HOLDOUT_SHARE * clip.count))


def _bytes(camera: Camera) -> int:
    return 3 * camera.width * camera.height


def _whole_frame(why: str, camera: Camera) -> tuple[Doubt]:
    return (Doubt(why, (0, 0, *camera.size)),)


def _without_footage(
    camera: Camera, settings: DatasetSettings, composer: Callable[..., Composer], most: int
) -> Iterator[Backdrop]:
    if settings.backgrounds in (None, "plaza"):
        for number in range(min(most, _PLAZAS)):
            image, walkable = plaza(camera, settings.seed * _PLAZAS + number)
            light = PLAZA_AMBIENCE.light if settings.format == "mot" else None
            yield Backdrop(
                image, composer(replace(PLAZA_AMBIENCE, light=light, noise=0.0), walkable), "plaza"
            )
    elif settings.backgrounds == "plain":
        rng, plain = np.random.default_rng([settings.seed, 9]), composer(Ambience())
        yield from (
            Backdrop(plain_background(camera.size, rng), plain, "plain") for _ in range(min(most, 32))
        )
    else:
        doubts = _whole_frame("a given picture, which was not searched for people", camera)
        for name, image in read_pictures(str(settings.backgrounds), camera.size, most).items():
            yield Backdrop(image, composer(Ambience.measure(image[None], image)), name, 0, doubts)


def _detector(
    scene: Scene, settings: DatasetSettings, threads: int | None, progress: Progress
) -> "Detector | None":
    if not settings.search:
        return None
    from ..detector import Detector, TrainingSettings, train

    if settings.model:
        return Detector.load(settings.model)
    quick = TrainingSettings.preset(seed=settings.seed, effort=_SEARCH_EFFORT)
    return train(
        scene, quick, threads, lambda _, done: progress("Training a detector to find real people", done)
    )


def _from_footage(
    scene: Scene,
    camera: Camera,
    settings: DatasetSettings,
    detector: "Detector | None",
    composer: Callable[..., Composer],
    most: int,
) -> tuple[Backdrop, ...]:
    """Backdrops from each clip in turn, so that even a small data set has some of each."""
    clips = scene.clips[: min(_MOST_CLIPS, most)]
    cleared, feet = [], []
    for clip in clips:
        end = clip.count
        if settings.holdout and clip.path == scene.clips[-1].path:
            end = max(_holdout_start(scene, settings.holdout) - round(_GAP_SHARE * clip.count), 1)
        wanted = -(-most // len(clips))
        cleared.append(_clear(clip, end, camera, detector, wanted, bool(settings.negative_count), feet))
    walkable = None if scene.walkable else walked_ground(camera, np.concatenate(feet))
    if walkable is None and not scene.walkable:
        warnings.warn(
            "too few people walk in the footage to show where they can, so they are put anywhere below the "
            "horizon; give a walkable area in a scene file",
            InputWarning,
            stacklevel=2,
        )
    backdrops = []
    for ambience, pictures in cleared:
        shared = composer(ambience, walkable)
        backdrops += [(turn, Backdrop(image, shared, *rest)) for turn, (image, *rest) in enumerate(pictures)]
    return tuple(backdrop for _, backdrop in sorted(backdrops, key=lambda pair: pair[0]))


def _clear(
    clip: Footage,
    end: int,
    camera: Camera,
    detector: "Detector | None",
    wanted: int,
    keep_originals: bool,
    feet: list[np.ndarray],
) -> tuple[Ambience, list[tuple]]:
    """The ambience of a clip's first `end` frames, and all of some `Backdrop`s but their composer.

    The feet of the people seen are added to `feet`.
    """
    count = min(end, _MOST_FRAMES, max(_FRAME_BYTES // _bytes(camera), 5))
    indices = np.linspace(0, end - 1, count).round().astype(int)
    frames = clip.read(indices, camera.size)
    found = [_people(detector, frame) for frame in frames]
    clearing = Clearing.of(frames, [boxes for boxes, _ in found])
    doubts = clearing.doubts
    if detector is None:
        doubts += _whole_frame("the footage was not searched for people who stand still", camera)
        size = working_size(camera.size)
        movers = find_movers(np.array([scaled(frame, size) for frame in frames]))
        tips = rescaled(movers["tips"], size, camera.size)
        # A person's head is the end that seems to stand farther from the camera.
        away = np.nan_to_num(np.linalg.norm(camera.ground(tips) - camera.position[:2], axis=-1), nan=np.inf)
        feet.append(tips[np.arange(len(tips)), away.argmin(axis=1)])
    if end / clip.fps < _SHORTEST_CLIP_S:
        doubts += _whole_frame("the footage is too short for everyone to move on", camera)
    feet += [sure for _, sure in found]

    @cache
    def original(slot: int) -> np.ndarray:
        return frames[slot].copy()

    pictures = []
    for slot in np.argsort([len(boxes) for boxes, _ in found], kind="stable")[:wanted].tolist():
        image = clearing.emptied(slot)
        left, _ = _people(detector, image)
        image = paint_out(image, box_mask(left, camera.size))
        own = tuple(
            Doubt("something like a person was painted out", tuple(map(round, box))) for box in left.tolist()
        )
        pair = sorted({slot, (slot + count // 2) % count}) if keep_originals else []
        originals = {int(indices[each]) + 1: original(each) for each in pair}
        pictures.append((image, clip.path.name, int(indices[slot]) + 1, doubts + own, originals))
    hidden = [box_mask(boxes, camera.size, margin=0.3) for boxes, _ in found]
    light = measure_light(camera, frames, clearing.plate, hidden, [sure for _, sure in found])
    return replace(Ambience.measure(frames, clearing.plate), light=light), pictures


def _people(detector: "Detector | None", image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The boxes of everyone who may be in a frame, and the feet of those who surely are."""
    if detector is None:
        return np.zeros((0, 4)), np.zeros((0, 2))
    detector.reset()
    detector.min_score = _SUSPECT * detector.threshold
    found = detector.detect(image)
    sure = found.ground[found.scores >= detector.threshold]
    feet = detector.camera.resized(image.shape[1::-1]).project(np.column_stack([sure, np.zeros(len(sure))]))
    return found.boxes, feet
