"""From a scene to its detector."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from ...scenes import Camera, Scene, estimate_camera
from ..boosting import Boosting, Ensemble
from ..detector import Detector
from ..model import MAX_PLATES, Model
from ..scanning.perspective import Perspective
from ..scanning.plan import WindowPlan
from ..scanning.stage import Stage
from ..scanning.sweep import Sweep
from ..scanning.window import FINE
from ..settings import TrainingSettings
from .coarse import train_coarse
from .fine import collect_close_ups
from .lessons import Samples, Teacher
from .shots import Studio
from .takes import Take

Progress = Callable[[str, float], None]


@dataclass(frozen=True, eq=False)
class TrainingRun:
    detector: Detector
    preview: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray
    losses: np.ndarray
    notes: list[str]


def train(
    scene: Scene,
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Detector:
    return fit(scene, settings, threads, progress).detector


def fit(
    scene: Scene,
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainingRun:
    settings = settings or TrainingSettings.preset(**scene.settings)
    report = progress or (lambda stage, done: None)
    camera = scene.camera or estimate_camera(scene.clips)
    size, smallest = working_scale(camera, settings)
    perspective = Perspective(camera.resized(size))
    plan, teacher = WindowPlan.for_camera(perspective, smallest), Teacher(settings)

    def rng(*key: int) -> np.random.Generator:
        return np.random.default_rng([settings.seed, *key])

    def amount(full: int) -> int:
        return max(round(full * settings.effort), 4)

    with ThreadPoolExecutor(threads or os.cpu_count()) as pool, threadpool_limits(1):
        report("Reading the footage", 0)
        takes = list(pool.map(lambda clip: Take.of(clip, 64, size), scene.clips[:MAX_PLATES]))
        studio = Studio(takes, perspective, smallest, settings)
        report("Rendering people", 0.1)
        runs = list(pool.map(lambda n: studio.run(rng(0, n), n), range(amount(40))))
        shots = [shot for run in runs for shot in run]
        report("Training the sliding window", 0.4)
        coarse = train_coarse(shots[:100], perspective, plan, teacher, (amount(32), amount(160)), rng(1))
        report("Training the second look", 0.6)

        def collect(n: int) -> list:
            sweep, generator = Sweep(plan, coarse, settings.features), rng(2, n)
            return [
                collect_close_ups(shot, perspective, sweep, settings.features, generator) for shot in runs[n]
            ]

        parts = [part for run in pool.map(collect, range(len(runs))) for part in run]
        samples = Samples.join([part.samples for part in parts])
        offsets = np.concatenate([part.offsets for part in parts])
        boosting = Boosting(amount(400), "tree", 4, 0.4, 200, 4000)
        halves = list(pool.map(lambda n: teacher.classifier(samples, FINE, boosting, rng(3, n)), range(2)))
        fine = Stage(
            Ensemble.mean(halves), *teacher.regression(samples.features[samples.positive], offsets, FINE)
        )
    model = Model(
        camera,
        settings,
        scene.clips[0].fps,
        np.stack([take.plate for take in takes]),
        smallest,
        coarse,
        fine,
        0.65,
    )
    crops = np.zeros((1, 56, 28, 3), np.uint8)
    return TrainingRun(Detector(model), takes[0].plate, crops, crops, np.ones(2), [])


def working_scale(camera: Camera, settings: TrainingSettings) -> tuple[tuple[int, int], float]:
    """The size at which to look at frames, and the smallest window there."""
    least = settings.min_height_px or max(32, min(camera.size) / 24)
    smallest = float(WindowPlan.for_camera(Perspective(camera), least * 1.08).windows.size.min())
    factor = 1
    while min(camera.size) / factor > 600 and smallest / factor / 2 >= 22:
        factor *= 2
    return (camera.width // factor, camera.height // factor), smallest / factor
