"""Keeping live cameras going, each in a thread, until told to stop."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from ...detector import Detector
from ...scenes import InputError
from ...scenes.footage.stream import Stream
from ..cameras import model_path, name_cameras
from ..failures import describe
from .camera import POLL_S, LiveCamera, Record, heartbeat
from .log import Append, appending, check_log

HEARTBEAT_S = 2.0
REOPEN_S = 10.0  # how long a camera with a bad scene file or model rests before it is tried again

Tell = Callable[[str], None]


def watch_stream(
    model: Path,
    address: str,
    out: Path,
    min_score: float | None = None,
    threads: int = 1,
    duration_s: float | None = None,
    tell: Tell = print,
) -> None:
    """Append one stream's records to `out`, until Ctrl-C or for `duration_s`. `tell` hears of changes."""

    def open_camera() -> LiveCamera:
        stream = Stream(address)
        return LiveCamera(model.stem, Detector.load(model, threads=threads, min_score=min_score), stream)

    _watch({model.stem: open_camera}, out, duration_s, tell)


def watch_scenes(
    scene_files: Iterable[Path],
    models: Path,
    out: Path,
    min_score: float | None = None,
    duration_s: float | None = None,
    tell: Tell = print,
) -> None:
    """As `watch_stream`, for the stream and zones of each scene file, and its model in `models`."""
    openers = {
        name: partial(LiveCamera.from_scene, name, path, model_path(models, name), min_score)
        for name, path in name_cameras(scene_files).items()
    }
    _watch(dict(openers), out, duration_s, tell)


def _watch(
    openers: dict[str, Callable[[], LiveCamera]], out: Path, duration_s: float | None, tell: Tell
) -> None:
    """Only a log that cannot be written, or not one camera that can be opened, is an error."""
    check_log(out)
    watchers = [_Watcher(name, opener, tell) for name, opener in openers.items()]
    if not any(watcher.camera for watcher in watchers):
        raise InputError(watchers[0].problem)
    stop = threading.Event()
    with appending(out) as append, ThreadPoolExecutor(len(watchers), "camera") as pool:
        try:
            tasks = [pool.submit(watcher.run, append, stop) for watcher in watchers]
            with suppress(KeyboardInterrupt):
                wait(tasks, None if duration_s == math.inf else duration_s, FIRST_EXCEPTION)
        finally:
            stop.set()
    for task in tasks:
        task.result()
    for watcher in watchers:
        tell(f"{watcher.name}: {watcher.frames:,} frames, {watcher.dropped:,} dropped")


class _Watcher:
    """Whatever goes wrong with its camera ends here, as an outage in the log."""

    def __init__(self, name: str, opener: Callable[[], LiveCamera], tell: Tell) -> None:
        self.name, self._opener, self._tell = name, opener, tell
        self.frames = self.dropped = 0
        self.camera: LiveCamera | None = None
        self.problem, self._told = "", ""
        self._open()

    def run(self, append: Append, stop: threading.Event) -> None:
        last_s = time.monotonic()
        for record in self._records(stop):
            if record is None and time.monotonic() - last_s >= HEARTBEAT_S:
                record = self.camera.heartbeat() if self.camera else heartbeat(self.name, self.problem)
            if record is not None:
                append(record)
                self._note(record)
                last_s = time.monotonic()

    def _records(self, stop: threading.Event) -> Iterator[Record | None]:
        while not stop.is_set():
            if self.camera:
                try:
                    with closing(self.camera.records()) as records:
                        while not stop.is_set():
                            yield next(records)
                except Exception as error:
                    self.camera, self.problem = None, describe(error)
            reopen_s = time.monotonic() + REOPEN_S
            while not stop.wait(POLL_S) and time.monotonic() < reopen_s:
                yield None
            if not stop.is_set():
                self._open()

    def _open(self) -> None:
        try:
            self.camera = self._opener()
        except Exception as error:
            self.problem = describe(error)

    def _note(self, record: Record) -> None:
        """Count the record, and tell of it if the camera's state has changed."""
        self.frames += record["frame"] is not None
        self.dropped += record.get("dropped", 0)
        state = record["status"] + (f" ({record['problem']})" if "problem" in record else "")
        if state != self._told or "gap_s" in record:
            gap = f", after a gap of {record['gap_s']:.1f} s" if "gap_s" in record else ""
            self._tell(f"{record['time']} {self.name}: {state}{gap}")
            self._told = state
