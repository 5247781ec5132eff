"""Training many cameras, here or on a cluster, and each only when its inputs have changed."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import as_completed
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ..scenes import SceneFile, open_scene
from ..scenes.files import replacing
from ..scenes.footage.images import list_images
from ..scenes.progress import Progress, part_of
from .cameras import model_path, name_cameras
from .cluster import executor
from .failures import describe
from .outputs import check_outputs
from .report import write_csv
from .training import Recipe, train_to_file

SUMMARY = "fleet.csv"


class Outcome(NamedTuple):
    """A row of the summary. `status` is "trained", "unchanged" or "failed"."""

    camera: str
    status: str
    notes: str = ""


def train_fleet(
    scene_files: Iterable[Path],
    out: Path,
    recipe: Recipe,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Outcome]:
    """Leave a model and a report for each camera in `out`, and the summary. A bad camera fails alone."""
    cameras = name_cameras(scene_files)
    check_outputs([out / SUMMARY], cameras.values())
    progress = progress or (lambda *_: None)
    if scheduler is None:
        finished = _here(cameras, out, recipe, threads, progress)
    else:
        finished = _on_cluster(cameras, out, recipe, threads or 1, scheduler, progress)
    by_name = {outcome.camera: outcome for outcome in finished}
    outcomes = [by_name[name] for name in cameras]
    write_csv(out / SUMMARY, Outcome._fields, outcomes)
    return outcomes


def _here(
    cameras: dict[str, Path], out: Path, recipe: Recipe, threads: int | None, progress: Progress
) -> Iterator[Outcome]:
    """One camera at a time, on all cores, so that memory does not grow with the fleet."""
    for done, (name, path) in enumerate(cameras.items()):
        within = part_of(progress, done / len(cameras), (done + 1) / len(cameras), f"{name}: ")
        yield _train_camera(name, path, out, recipe, threads, within)


def _on_cluster(
    cameras: dict[str, Path], out: Path, recipe: Recipe, threads: int, scheduler: str, progress: Progress
) -> Iterator[Outcome]:
    progress("Waiting for the cluster", 0.0)
    with executor(scheduler) as pool:
        tasks = {
            pool.submit(_train_camera, name, path.absolute(), out.absolute(), recipe, threads): name
            for name, path in cameras.items()
        }
        for done, task in enumerate(as_completed(tasks), 1):
            try:
                outcome = task.result()
            except Exception as error:  # it killed every worker that tried it, or the scheduler is gone
                outcome = Outcome(tasks[task], "failed", describe(error))
            progress(f"{outcome.camera}: {outcome.status}", done / len(tasks))
            yield outcome


def _train_camera(
    name: str, path: Path, out: Path, recipe: Recipe, threads: int | None, progress: Progress | None = None
) -> Outcome:
    """Safe to repeat after a kill: the stamp is written last, and names the model's own bytes."""
    model, stamp = model_path(out, name), out / f"{name}.stamp"
    try:
        inputs = _fingerprint(SceneFile.read(path), recipe)
        if stamp.is_file() and stamp.read_bytes() == f"{inputs} {_digest(model)}\n".encode():
            return Outcome(name, "unchanged")
        scene = open_scene([path], sample_beside=model, progress=progress)
        run = train_to_file(scene, model, recipe, threads, progress)
        with replacing(stamp) as draft:
            draft.write_bytes(f"{inputs} {_digest(model)}\n".encode())
    except Exception as error:
        return Outcome(name, "failed", describe(error))
    return Outcome(name, "trained", " ".join(run.notes))


def _fingerprint(file: SceneFile, recipe: Recipe) -> str:
    """A hash of all that decides the model: contents, not names or dates, and not the zones."""
    facts = [
        version("passerby"),
        recipe.settings(file.training).model_dump(mode="json"),
        [_digest(clip) for clip in file.footage] or file.stream,
        file.camera.with_paths(lambda name: Path(_digest(name))).model_dump(mode="json"),
        file.model_dump(mode="json", include={"size", "walkable", "occluders"}),
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _digest(path: Path) -> str:
    if path.is_dir():
        return hashlib.sha256("".join(map(_digest, list_images(path))).encode()).hexdigest()
    if not path.is_file():
        return "missing"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
