"""One live camera, and the record that it gives for each frame or silence."""

import time
from collections.abc import Generator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ...detector import Detections, Detector
from ...scenes import InputError, SceneFile
from ...scenes.footage.stream import LiveFrame, Stream
from ...scenes.geometry.areas import inside, rescaled
from ..detection.formats import sighting

Record = dict[str, Any]
POLL_S = 0.1


@dataclass
class LiveCamera:
    """`zones` are polygons in the pixels of the detector's camera."""

    name: str
    detector: Detector
    stream: Stream
    zones: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.detector.warm_up()  # before connecting, or the first frames would be dropped

    @classmethod
    def from_scene(cls, name: str, path: Path, model: Path, min_score: float | None) -> "LiveCamera":
        file = SceneFile.read(path)
        if not file.stream:
            raise InputError(f'{path}: names no stream; add a line such as stream = "rtsp://HOST/PATH"')
        stream = Stream(file.stream, file.password_env)
        detector = Detector.load(model, min_score=min_score)
        return cls(name, detector, stream, file.zones_at(detector.camera.size))

    def records(self) -> Generator[Record | None, None, None]:
        """Without end: a record for each frame, and None after each moment without one."""
        with self.stream:
            while True:
                frame = self.stream.read(POLL_S)
                yield frame and self._record(frame)

    def heartbeat(self) -> Record:
        return heartbeat(self.name, self.stream.problem or "no picture is coming") | self._zones(None)

    def _record(self, frame: LiveFrame) -> Record:
        found = self.detector.detect(frame.image, frame.time_s)
        status = "frozen" if frame.frozen and found.status == "ok" else found.status
        record = {"camera": self.name, "time": _iso(frame.utc), "frame": frame.index + 1}
        record |= {"dropped": frame.dropped, "delay_s": round(time.monotonic() - frame.arrived_s, 3)}
        if frame.gap_s:
            record["gap_s"] = round(frame.gap_s, 2)
        size = (frame.image.shape[1], frame.image.shape[0])
        feet = feet_in_frame(found, size, self.detector.camera.size) if status == "ok" else None
        return record | sighting(status, found) | self._zones(feet)

    def _zones(self, feet: np.ndarray | None) -> Record:
        counts = {
            name: None if feet is None else int(inside([polygon], feet).sum())
            for name, polygon in self.zones.items()
        }
        return {"zones": counts} if counts else {}


def heartbeat(camera: str, problem: str) -> Record:
    start = {"camera": camera, "time": _iso(datetime.now(UTC)), "frame": None, "problem": problem}
    return start | sighting("offline", None)


def feet_in_frame(found: Detections, size: tuple[int, int], new_size: tuple[int, int]) -> np.ndarray:
    """The middle of each box's lower edge, at `new_size`. Feet beyond the frame count as on its edge."""
    x1, _, x2, y2 = found.boxes.T
    feet = rescaled(np.column_stack([(x1 + x2) / 2, y2]), size, new_size)
    return feet.clip(0, np.subtract(new_size, 1))


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
