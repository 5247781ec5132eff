"""Writing a data set to a folder, in shards, so that an interrupted run resumes and never looks finished.

Until the end the folder holds UNFINISHED/, with the run's settings and a record of each finished shard. The
format's index and then manifest.json are written last.
"""

import json
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ...scenes import InputError
from ...scenes.files import replacing
from ...scenes.progress import Progress, part_of
from ..body.skeleton import PARTS
from .dataset import Dataset, Shard
from .formats import FORMATS, Output, json_list
from .settings import DatasetSettings
from .sheet import contact_sheet

MANIFEST, WORK = "manifest.json", "UNFINISHED"
_RUN = f"{WORK}/run.json"
_IN_FLIGHT = 32  # shards


def check_folder(folder: Path, settings: DatasetSettings) -> dict[str, Any] | None:
    """Refuse a folder that holds anything but a run with these settings; return what that run recorded."""
    if not folder.exists():
        return None
    if not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a new or empty folder")
    for name in (_RUN, MANIFEST):
        try:
            recorded = json.loads((folder / name).read_bytes())
            theirs = dict(recorded["settings"]) if recorded["generator"] == "passerby" else None
        except (OSError, ValueError, LookupError, TypeError):
            continue
        if theirs is None:
            continue
        for key, value in settings.recorded().items():
            if theirs.get(key) != value:
                raise InputError(
                    f"{folder}: holds a data set with another {key} ({theirs.get(key)}, not {value}); "
                    "give a new or empty folder"
                )
        return recorded
    # A run stopped before its first record leaves only its own folder, with at most a draft in it.
    work = folder / WORK
    unstarted = work.is_dir() and all(file.name.startswith(".draft-") for file in work.iterdir())
    if others := [entry.name for entry in folder.iterdir() if not (entry == work and unstarted)]:
        raise InputError(f"{folder}: holds other files, such as {min(others)}; give a new or empty folder")
    return None


def write_dataset(
    dataset: Dataset,
    folder: str | Path,
    executor: Executor | None = None,
    progress: Progress | None = None,
    holdout: Iterable[tuple[str, np.ndarray]] = (),
) -> dict[str, Any]:
    """Write, or finish writing, and return the manifest. `holdout` is real frames to set aside, by name.

    Shards run on `executor`, whose workers must see the same files; the bytes do not depend on it.
    """
    folder, layout = Path(folder), FORMATS[dataset.settings.format]
    run = {
        "generator": "passerby",
        "version": version("passerby"),
        "settings": dataset.settings.recorded(),
        "fingerprint": dataset.fingerprint(),
    }
    if (earlier := check_folder(folder, dataset.settings)) is None:
        _write_text(folder / _RUN, [json.dumps(run)], folder)
    elif any(earlier.get(key) != run[key] for key in run):
        raise InputError(
            f"{folder}: holds a data set from other footage, another camera or another version; "
            "give a new or empty folder"
        )
    if not (folder / MANIFEST).exists():
        for name in layout.folders:
            (folder / name).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(1) as alone:
            _write_shards(dataset, folder, executor or alone, part_of(progress, 0, 1))
        _finish(dataset, folder, run, holdout)
    shutil.rmtree(folder / WORK, ignore_errors=True)
    return json.loads((folder / MANIFEST).read_bytes())


def _write_shards(dataset: Dataset, folder: Path, pool: Executor, progress: Progress) -> None:
    running = deque()
    try:
        for number in range(dataset.shard_count + _IN_FLIGHT):
            if number < dataset.shard_count:
                whole = _is_whole(folder, number)
                running.append(
                    None if whole else pool.submit(write_shard, dataset.shard(number), folder.absolute())
                )
            if number >= _IN_FLIGHT:
                progress("Writing samples", (number - _IN_FLIGHT) / dataset.shard_count)
                if (future := running.popleft()) is not None:
                    future.result()
    finally:
        for future in filter(None, running):
            future.cancel()


def write_shard(shard: Shard, folder: Path) -> None:
    """Write a shard's pictures, and then its record. Doing it twice does no harm."""
    out = Output(folder)
    FORMATS[shard.settings.format].write(shard, out)
    _write_text(_record(folder, shard.number), [json.dumps({"files": out.files, "rows": out.rows})], folder)


def _record(folder: Path, shard: int) -> Path:
    return folder / WORK / f"shard-{shard}.json"


def _is_whole(folder: Path, shard: int) -> bool:
    try:
        files = json.loads(_record(folder, shard).read_bytes())["files"]
        return all((folder / name).stat().st_size == size for name, size in files.items())
    except (OSError, ValueError):
        return False


def _write_text(path: Path, pieces: Iterable[str], folder: Path) -> None:
    """Drafts are kept in the work folder, so that a killed run leaves none in the data set."""
    with (
        replacing(whole := folder / WORK / path.name) as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        file.writelines(pieces)
    whole.replace(path)


def _finish(
    dataset: Dataset, folder: Path, run: dict[str, Any], holdout: Iterable[tuple[str, np.ndarray]]
) -> None:
    def rows(table: str) -> Iterator[str]:
        for shard in range(dataset.shard_count):
            yield from json.loads(_record(folder, shard).read_bytes())["rows"].get(table, ())

    out = Output(folder)
    for name, image in holdout:
        (folder / "holdout").mkdir(exist_ok=True)
        out.picture(f"holdout/{name}.{dataset.settings.image_format}", image)
    backgrounds = [
        {"source": each.source, "frame": each.frame, "doubts": [doubt._asdict() for doubt in each.doubts]}
        for each in dataset.backdrops[: dataset.backdrops_used]
    ]
    manifest = run | {
        "synthetic": True,
        "seed": dataset.settings.seed,
        "camera": dataset.camera.to_dict(),
        "ambience": asdict(dataset.backdrops[0].composer.ambience),
        "parts": PARTS,
        "holdout": list(out.files),
        "samples_a_background": len(dataset.shard(0).indices)
        if dataset.settings.format != "mot"
        else len(dataset),
        "backgrounds": backgrounds,
    }
    out.picture("contact-sheet.jpg", contact_sheet(dataset))
    for name, text in FORMATS[dataset.settings.format].finish(dataset, rows).items():
        _write_text(folder / name, text, folder)

    def pieces() -> Iterator[str]:
        yield json.dumps(manifest, indent=1)[:-2] + ',\n "doubtful_images": '
        yield from json_list(rows("doubtful"))
        yield "\n}\n"

    _write_text(folder / MANIFEST, pieces(), folder)
