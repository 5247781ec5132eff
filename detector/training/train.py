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
from ..scanning.scanner import Scanner
from ..scanning.stage import Stage
from ..scanning.sweep import Sweep
from ..scanning.window import FINE
from ..settings import TrainingSettings
from .coarse import train_coarse
from .fine import collect_close_ups
from .lessons import Samples, Teacher
from .shots import Shot, Studio
from .takes import Take

Progress = Callable[[str, float], None]
SCOUT = 1
HARVEST = 0
RUNS = 40
ROUNDS = 400
DEPTH = 4
CR = (32, 96)
RATE = 0.4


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
    kind = settings.features

    def rng(*key: int) -> np.random.Generator:
        return np.random.default_rng([settings.seed, *key])

    def amount(full: int) -> int:
        return max(round(full * settings.effort), 4)

    with ThreadPoolExecutor(threads or os.cpu_count()) as pool, threadpool_limits(1):
        takes = list(pool.map(lambda clip: Take.of(clip, 64, size), scene.clips[:MAX_PLATES]))
        if SCOUT:
            studio = Studio(takes, plan, [], settings)
            shots = [
                shot for run in pool.map(lambda n: studio.run(rng(4, n), n), range(amount(8))) for shot in run
            ]
            scout = Scanner(
                plan, train_coarse(shots, plan, teacher, (amount(24), amount(96)), rng(5)), None, kind
            )
            found = [[scout.scan_afresh(take.pyramid(i)) for i in range(len(take.frames))] for take in takes]
            takes = [take.without([b[s > 1] for b, s in f]) for take, f in zip(takes, found)]
        studio = Studio(takes, plan, [], settings)
        runs = list(pool.map(lambda n: studio.run(rng(0, n), n), range(amount(RUNS))))
        shots = [shot for run in runs for shot in run]
        coarse = train_coarse(shots[:100], plan, teacher, tuple(map(amount, CR)), rng(1))

        def collect(n: int) -> list:
            sweep, generator = Sweep(plan, coarse, kind), rng(2, n)
            return [collect_close_ups(shot, sweep, kind, generator) for shot in runs[n]]

        parts = [part for run in pool.map(collect, range(len(runs))) for part in run]
        samples = Samples.join([part.samples for part in parts])
        offsets = np.concatenate([part.offsets for part in parts])
        boosting = Boosting(amount(ROUNDS), "tree", DEPTH, RATE, 200, 4000)
        reg = teacher.regression(samples.features[samples.positive], offsets, FINE)
        first = teacher.classifier(samples, FINE, boosting, rng(3, 0))
        if HARVEST:
            sc = Scanner(plan, coarse, Stage(first, *reg), kind)
            real = []
            for i in range(len(takes[0].frames)):
                py = takes[0].pyramid(i)
                b, s = sc.scan_afresh(py)
                b, s = b[s > -1], s[s > -1]
                drawn = np.zeros(py.levels[2].shape[:2], bool)
                for x1, y1, x2, y2 in (b[s > HARVEST] / 4).clip(0).astype(int):
                    drawn[y1:y2, x1:x2] = 1
                real.append(
                    collect_close_ups(
                        Shot(py.levels[0], b, (s > HARVEST) * 1.0, drawn), sc.sweep, kind, rng(7, i)
                    ).samples
                )
            samples = Samples.join([samples, *real])
        e = Ensemble.mean([first, teacher.classifier(samples, FINE, boosting, rng(3, 1))])
        fine = Stage(e.with_cascade(samples.features[samples.positive][::5], 0.002, 1.5), *reg)
    model = Model(
        camera,
        settings,
        scene.clips[0].fps,
        np.stack([take.plate for take in takes]),
        perspective.walkable,
        smallest,
        coarse,
        fine,
        0.65,
    )
    crops = np.zeros((1, 56, 28, 3), np.uint8)
    return TrainingRun(Detector(model), takes[0].plate, crops, crops, np.ones(2), [])


def working_scale(camera: Camera, settings: TrainingSettings) -> tuple[tuple[int, int], float]:
    """The size at which to look at frames, and the smallest window there."""
    least = settings.min_height_px or max(32, min(camera.size) / 18)
    smallest = WindowPlan.for_camera(Perspective(camera), least * 1.08).smallest
    factor = 1
    while min(camera.size) / factor > 600 and smallest / factor / 2 >= 24:
        factor *= 2
    return (camera.width // factor, camera.height // factor), smallest / factor
