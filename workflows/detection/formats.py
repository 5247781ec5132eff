"""The four file formats of detections. Each writer takes one frame at a time and keeps none."""

import csv
import json
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ...detector import Detections
from ...scenes.errors import InputError
from ..report import spreadsheet_text

STANDARD_OUTPUT = Path("-")


@dataclass(frozen=True)
class Result:
    """What was found in one frame of a source."""

    camera: str
    frame: int  # from 1
    time_s: float
    image: str | None  # the file's name, where the source is made of images
    size: tuple[int, int]
    found: Detections


Write = Callable[[Result], object]
Writer = Callable[[TextIO], AbstractContextManager[Write]]


def people(found: Detections) -> list[dict[str, Any]]:
    """Each person's box (x1 y1 x2 y2), score and ground position, rounded, as plain values."""
    boxes, scores, ground = (
        np.asarray(values, np.float64).round(digits).tolist()
        for values, digits in ((found.boxes, 2), (found.scores, 6), (found.ground, 3))
    )
    return [
        {"box": box, "score": score, "ground": place if math.isfinite(sum(place)) else None}
        for box, score, place in zip(boxes, scores, ground, strict=True)
    ]


def sighting(status: str, found: Detections | None) -> dict[str, Any]:
    """The end of a JSON Lines record. A camera that cannot see has no count, rather than zero."""
    if found is None or status != "ok":
        return {"status": status, "count": None, "people": []}
    return {"status": status, "count": len(found.scores), "people": people(found)}


def json_line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def is_live_log(path: Path) -> bool:
    """Whether a file ends with records of a live camera, which alone have a UTC time."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**20))
        return b',"time":"' in file.read()


def writer_for(out: Path) -> Writer:
    """The writer that the ending of `out` asks for."""
    if writer := _WRITERS.get(out.suffix.lower()):
        return writer
    raise InputError(f"{out}: the ending chooses the format, and must be one of {', '.join(_WRITERS)}")


@contextmanager
def json_lines(file: TextIO) -> Iterator[Write]:
    def write(result: Result) -> None:
        record = {"camera": result.camera, "frame": result.frame, "time_s": round(result.time_s, 4)}
        if result.image:
            record["image"] = result.image
        file.write(json_line(record | sighting(result.found.status, result.found)))
        file.flush()

    yield write


@contextmanager
def _mot(file: TextIO) -> Iterator[Write]:
    def write(result: Result) -> None:
        for person in people(result.found):
            x, y, width, height = _corner_and_size(person["box"])
            ground_x, ground_y = person["ground"] or (-1, -1)
            file.write(
                f"{result.frame},-1,{x},{y},{width},{height},{person['score']:.6f},{ground_x},{ground_y},0\n"
            )

    yield write


@contextmanager
def _table(file: TextIO) -> Iterator[Write]:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(
        ["frame", "time_s", "image", "status", "x1", "y1", "x2", "y2", "score", "ground_x", "ground_y"]
    )

    def write(result: Result) -> None:
        status = result.found.status
        start = [result.frame, round(result.time_s, 4), spreadsheet_text(result.image or ""), status]
        if status != "ok":
            table.writerow(start + [""] * 7)
        for person in people(result.found):
            table.writerow([*start, *person["box"], person["score"], *(person["ground"] or ("", ""))])

    yield write


@contextmanager
def _coco(file: TextIO) -> Iterator[Write]:
    """Annotations go straight to the file, and the list of images waits on disk to follow them."""
    count = 0

    def write(result: Result) -> None:
        nonlocal count
        image = {
            "id": result.frame,
            "file_name": result.image or f"{result.frame:06d}.jpg",
            "width": result.size[0],
            "height": result.size[1],
            "status": result.found.status,
        }
        images.write(("," if images.tell() else "") + json_line(image))
        for person in people(result.found):
            count += 1
            box = _corner_and_size(person.pop("box"))
            annotation = {"id": count, "image_id": result.frame, "category_id": 1, "bbox": box}
            annotation |= {"area": round(box[2] * box[3], 2), "iscrowd": 0} | person
            file.write(("," if count > 1 else "") + json_line(annotation))

    with tempfile.TemporaryFile("w+", dir=Path(file.name).parent) as images:
        file.write('{"info":{"description":"Passerby detections"},"categories":[{"id":1,"name":"person"}],')
        file.write('"annotations":[\n')
        yield write
        file.write('],"images":[\n')
        images.seek(0)
        shutil.copyfileobj(images, file)
        file.write("]}\n")


def _corner_and_size(box: list[float]) -> list[float]:
    x1, y1, x2, y2 = box
    return [x1, y1, round(x2 - x1, 2), round(y2 - y1, 2)]


_WRITERS: dict[str, Writer] = {".txt": _mot, ".csv": _table, ".jsonl": json_lines, ".json": _coco}
