"""From a scene to its detector."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from ...scenes import Scene, estimate_camera
from ...scenes.progress import Progress, part_of
from ..detector import Detector
from ..model import Model
from ..scanning.plan import WindowPlan
from ..scanning.scanner import Scanner
from ..scanning.stage import Stage
from ..settings import TrainingSettings
from .coarse import train_coarse
from .crew import Crew
from .fine import collect_close_ups, train_fine
from .pictures import example_pictures
from .shots import Shot, Studio
from .sightings import heads_and_feet, people_in, sight, threshold_for
from .staging import plan_for, working_size
from .takes import Take, read_takes

_SCOUT_RUNS, _COARSE_RUNS, _RUNS = 8, 32, 96
_SHOT_PIXELS = 700_000  # larger shots are fewer, to bound time and memory
_SCOUT_STAGES, _COARSE_STAGES = (24, 96), (32, 192)


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """A detector, and what a report shows of its making."""

    detector: Detector
    preview: np.ndarray
    """A real BGR frame with rendered people in it."""
    positives: np.ndarray
    negatives: np.ndarray
    """(n, h, w, 3) examples."""
    losses: np.ndarray
    """The fine stage's mean logistic loss on trusted samples after each round."""
    notes: list[str]


def train(
    scene: Scene,
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Detector:
    """Train a detector for the scene's camera. The result does not depend on `threads` (default: all cores).

    Without `settings`, those of the scene file apply.
    """
    return fit(scene, settings, threads, progress).detector


def fit(
    scene: Scene,
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainingRun:
    """`train`, keeping pictures and the training curve."""
    settings = settings or TrainingSettings.preset(**scene.settings)
    pool = ThreadPoolExecutor(threads or os.cpu_count())
    try:
        with threadpool_limits(1):
            return _fit(scene, Crew(settings, pool, part_of(progress, 0, 1)))
    finally:
        pool.shutdown(cancel_futures=True)


def _fit(scene: Scene, crew: Crew) -> TrainingRun:
    settings = crew.settings
    crew.progress("Reading the footage", 0)
    camera = scene.camera or estimate_camera(scene.clips)
    size = working_size(camera, settings)
    plan = plan_for(scene, camera, size, settings)
    takes, notes = read_takes(scene.clips, size, crew)

    # A quick first detector finds the real people: they correct the camera, and are kept out of the plate.
    if settings.empty_frames or scene.camera_is_estimated:
        _, scout = _train_sweep(
            scene, takes, plan, _SCOUT_RUNS, _SCOUT_STAGES, crew.during("Finding people", 0.04, 0.16)
        )
        seen = sight(takes, lambda: Scanner(plan, scout, None, settings.features), crew)
        takes = [
            take.without([people_in(frame) for frame in frames])
            for take, frames in zip(takes, seen, strict=True)
        ]
        if scene.camera_is_estimated and (people := heads_and_feet(seen, plan.perspective, scene.size)):
            camera = scene.refit(*people)
            plan = plan_for(scene, camera, size, settings)
            notes.append(f"The camera was estimated from {len(people[0])} sightings of people.")

    runs, coarse = _train_sweep(
        scene, takes, plan, _RUNS, _COARSE_STAGES, crew.during("Rendering people", 0.2, 0.58)
    )
    close_ups = collect_close_ups(runs, plan, coarse, crew.during("Mining hard negatives", 0.58, 0.68))
    del runs
    fine, losses = train_fine(close_ups, crew.during("Boosting", 0.68, 0.97))
    seen = sight(takes, lambda: Scanner(plan, coarse, fine, settings.features), crew)
    # On frames as they are, so that rendered people can be compared with real ones.
    studio = Studio(scene, takes, plan, settings.model_copy(update={"empty_frames": False}))
    pictures = example_pictures(studio, plan, crew.rng("pictures"))
    crew.progress("Trained", 1)

    plates, walkable = np.stack([take.plate for take in takes]), plan.perspective.walkable
    model = Model(
        camera,
        settings,
        scene.clips[0].fps,
        plates,
        walkable,
        plan.smallest,
        coarse,
        fine,
        threshold_for(seen),
    )
    return TrainingRun(Detector(model), *pictures, losses, notes)


def _train_sweep(
    scene: Scene, takes: list[Take], plan: WindowPlan, count: int, stages: tuple[int, ...], crew: Crew
) -> tuple[list[list[Shot]], Stage]:
    """Compose `count` runs of shots, and train the sweep on the first while the rest are rendered."""
    studio = Studio(scene, takes, plan, crew.settings)
    count = crew.amount(count * min(1, _SHOT_PIXELS / takes[0].plate[..., 0].size))
    first = [
        crew.pool.submit(studio.run, crew.rng(f"run of {count}", n), n)
        for n in range(min(count, _COARSE_RUNS))
    ]
    rounds = tuple(map(crew.amount, stages))
    coarse = crew.pool.submit(
        lambda: train_coarse(
            [shot for run in first for shot in run.result()], plan, rounds, crew.settings, crew.rng("coarse")
        )
    )
    rest = [crew.pool.submit(studio.run, crew.rng(f"run of {count}", n), n) for n in range(len(first), count)]
    return crew.results(first + rest), coarse.result()
