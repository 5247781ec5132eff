"""From a scene to a data set, in memory or in a folder."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ...generator import Population
from ...generator.body.retarget import read_motions, read_strides
from ...generator.export import Dataset, DatasetSettings, check_folder, write_dataset
from ...generator.pictures import read_textures
from ...generator.render import open_renderer
from ...scenes import Footage, InputError, Scene, estimate_camera
from ...scenes.progress import Progress, part_of
from ..cluster import executor
from ..outputs import check_outputs
from .backdrops import BackdropMaker

_HOLDOUT_SHARE, _GAP_SHARE = 0.2, 0.05  # of the last clip: its end, and the stretch before that goes unused
_PROCESSES_FROM, _CROPS_A_FRAME = 400, 10  # frames that repay starting processes; crops that cost a frame
_PROCESS_PIXELS = 1_000_000  # larger frames keep threads busy, and would cost each process much memory
_MOST_PROCESSES = 16


def generate(
    scene: Scene,
    settings: DatasetSettings,
    out: str | Path,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write a data set to the folder `out`, or finish one that was interrupted. Returns its manifest."""
    out = Path(out)
    check_folder(out, settings)
    check_outputs([out / "manifest.json"], scene.files)
    share = 0.5 if scene.clips else 0.05
    with _workers(scene, settings, threads, scheduler) as pool, threadpool_limits(1):
        dataset = open_dataset(scene, settings, threads, part_of(progress, 0, share))
        holdout = held_out_frames(scene, settings.holdout)
        return write_dataset(dataset, out, pool, part_of(progress, share, 1), holdout)


def open_dataset(
    scene: Scene, settings: DatasetSettings, threads: int | None = None, progress: Progress | None = None
) -> Dataset:
    """The scene's data set, to iterate over. Nothing is written."""
    report = part_of(progress, 0, 1)
    open_renderer(settings.renderer)
    population = _population(settings)
    held_from = _holdout_start(scene, settings.holdout) if settings.holdout else None
    camera = scene.camera or estimate_camera(scene.clips)
    maker = BackdropMaker(scene, camera, settings, population)
    if settings.backgrounds or not scene.clips:
        if settings.model:
            raise InputError(f"{settings.model}: a model only serves to clear backgrounds from footage")
        return Dataset(settings, tuple(maker.without_footage()))

    def usable(clip: Footage) -> int:
        if held_from is None or not clip.path.samefile(scene.clips[-1].path):
            return clip.count
        return max(held_from - round(_GAP_SHARE * clip.count), 1)

    search = None
    if settings.search:
        from .search import Search

        stage = "Training a detector to find the real people"
        search = Search.of(
            replace(scene, camera=camera), settings, threads, lambda done: report(stage, 0.8 * done)
        )
    report("Removing real people", 0.8)
    return Dataset(settings, tuple(maker.from_footage(search, usable)))


def _population(settings: DatasetSettings) -> Population:
    textures = read_textures(settings.textures) if settings.textures else ()
    population = Population(look=settings.look, count=settings.per_frame, textures=textures)
    if not settings.motions:
        return population
    if settings.format != "mot":
        return replace(population, motions=read_motions(settings.motions))
    strides = read_strides(settings.motions)
    running = float(strides.running.mean())  # as many run as do in the files
    return replace(population, strides=strides, running=running, standing=population.standing * (1 - running))


def held_out_frames(scene: Scene, count: int) -> Iterator[tuple[str, np.ndarray]]:
    """Real frames from the end of the last clip, from which no background is taken; named by their number."""
    if count:
        clip = scene.clips[-1]
        indices = np.linspace(_holdout_start(scene, count), clip.count - 1, count).round().astype(int)
        for batch in np.array_split(indices, -(-count // 16)):
            yield from zip((f"{index + 1:06d}" for index in batch), clip.read(batch, scene.size), strict=True)


def _holdout_start(scene: Scene, count: int) -> int:
    if not scene.clips:
        raise InputError("holding out real frames needs footage")
    clip = scene.clips[-1]
    if count > clip.count // 2:
        raise InputError(f"{clip.path}: has {clip.count} frames, of which at most half can be held out")
    return clip.count - max(count, round(_HOLDOUT_SHARE * clip.count))


def _workers(
    scene: Scene, settings: DatasetSettings, threads: int | None, scheduler: str | None
) -> AbstractContextManager[Executor]:
    """Small pictures are many short steps, between which threads wait; so a long job gets processes."""
    workers = min(threads or os.cpu_count() or 1, _MOST_PROCESSES)
    frames = settings.count / (_CROPS_A_FRAME if settings.format == "crops" else 1)
    small = scene.size[0] * scene.size[1] < _PROCESS_PIXELS
    if scheduler or workers == 1 or not small or frames < _PROCESSES_FROM:
        return executor(scheduler, threads)
    from loky import ProcessPoolExecutor

    single = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    # Ctrl-C is for the parent to handle, and the timeout ends workers whose parent was killed.
    ignore = (signal.SIGINT, signal.SIG_IGN)
    return ProcessPoolExecutor(workers, timeout=10, initializer=signal.signal, initargs=ignore, env=single)
