"""COCO files, and the JSON Lines that `detect` writes."""

import gc
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...scenes.errors import InputError
from ...scenes.files import read_text
from ...scenes.limits import MAX_TABLE_BYTES
from .annotations import Annotations, Frames, corners
from .categories import people_class

_COCO_PERSON = 1


def read_coco(path: Path, category: str | None, labels: Annotations | None) -> Annotations:
    """Read a data set, or a list of results. `labels` is None when the file is itself the labels."""
    with _parsing(path, "COCO"):
        document = json.loads(read_text(path, MAX_TABLE_BYTES))
        if isinstance(document, list):
            if labels is None:
                raise InputError(f"{path}: is a list of results; labels have images and annotations")
            document = {"annotations": document}
        entries, images = document["annotations"], document.get("images")
        names = {int(kind["id"]): str(kind.get("name", "")) for kind in document.get("categories", [])}
        used = {entry.get("category_id", _COCO_PERSON) for entry in entries}
        person = _person(names or (labels.categories if labels else {}), used, category, path)
        if images is None:
            images = [{"id": id_} for id_ in {entry["image_id"] for entry in entries}]
        images = sorted(images, key=lambda image: image["id"])  # COCO breaks ties of score in this order
        places = {image["id"]: place for place, image in enumerate(images)}
        if len(places) < len(images):
            raise InputError(f"{path}: two images have the same id")
        entries = [entry for entry in entries if entry.get("category_id", person) == person]
        index = np.array([places.get(entry["image_id"], -1) for entry in entries], np.int64)
        if (index < 0).any():
            raise InputError(f"{path}: a box is on image {entries[index.argmin()]['image_id']}, not listed")
        if labels is None:
            scores = [not (entry.get("iscrowd") or entry.get("ignore")) for entry in entries]
        else:
            scores = [entry["score"] for entry in entries]
        boxes = corners(np.array([entry["bbox"] for entry in entries], float).reshape(len(entries), 4))
        frames = _coco_frames(images, complete="images" in document)
        return Annotations(str(path), frames, index, boxes, np.array(scores, float), categories=names)


def _person(names: Mapping[int, str], used: set[int], category: str | None, path: Path) -> int:
    """The people's category, from the `names` of the file or its labels and the ids that its boxes use."""
    if names and used and not used & set(names):
        raise InputError(f"{path}: uses category {min(used)}, but the categories are {sorted(names)[:12]}")
    if not names:
        names = dict.fromkeys(used, "")
        if not used or min(used) == _COCO_PERSON:  # numbering that starts elsewhere is not COCO's own
            names[_COCO_PERSON] = "person"
    return people_class(names, category, path)


def _coco_frames(images: list[dict], complete: bool) -> Frames:
    named = bool(images) and all(image.get("file_name") for image in images)
    sized = bool(images) and all(image.get("width") and image.get("height") for image in images)
    return Frames(
        names=tuple(str(image["file_name"]) for image in images) if named else None,
        ids=np.array([image["id"] for image in images]),
        sizes=np.array([(image["width"], image["height"]) for image in images], float) if sized else None,
        complete=complete,
    )


def read_json_lines(path: Path) -> Annotations:
    """A line a frame: its `frame` number, perhaps its `image`, and `people` with `box` and `score`."""
    with _parsing(path, "JSON Lines as detect writes them"):
        lines = read_text(path, MAX_TABLE_BYTES).split("\n")
        records = []
        for number, line in enumerate(lines, 1):
            try:
                records += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}: is not JSON ({error.msg})") from None
        records = [record for record in records if record["frame"] is not None]  # not the heartbeats
        numbers = np.array([int(record["frame"]) for record in records], np.int64)
        if len(np.unique(numbers)) < len(numbers):
            raise InputError(f"{path}: frame numbers repeat, so it holds more than one camera or run")
        named = bool(records) and all(record.get("image") for record in records)
        names = tuple(str(record["image"]) for record in records) if named else None
        people = [person for record in records for person in record["people"]]
        return Annotations(
            str(path),
            Frames(names, numbers, complete=True),
            np.repeat(np.arange(len(records)), [len(record["people"]) for record in records]),
            np.array([person["box"] for person in people], float).reshape(len(people), 4),
            np.array([person["score"] for person in people], float),
        )


@contextmanager
def _parsing(path: Path, form: str) -> Iterator[None]:
    """Name a document of the wrong shape. The collector rests, or it would scan a million new objects."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}: is not {form}: {error} is missing") from None
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is not {form}: {str(error)[:200]}") from None
    finally:
        if collecting:
            gc.enable()
