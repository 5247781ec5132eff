"""Choosing the reader for a file of labels or detections."""

from pathlib import Path

import numpy as np

from ...scenes.errors import InputError
from .annotations import Annotations
from .json_files import read_coco, read_json_lines
from .text_files import read_boxes_table, with_sequence_facts
from .yolo import read_yolo

MAX_LABELS_A_FRAME = 10_000  # matching a frame takes labels times detections


def read_labels(
    path: str | Path,
    *,
    category: str | None = None,
    size: tuple[int, int] | None = None,
    frame_count: int | None = None,
) -> Annotations:
    """Read MOTChallenge text, a CSV file with a header, COCO, or a YOLO folder.

    `category` is the name or number of the people's class, and `size` the frames' width and height, where
    the files do not tell. `frame_count` says that frames 1 to that number are all labelled, empty or not.
    """
    path = Path(path)
    if (sequence := path / "gt" / "gt.txt").is_file():
        path = sequence
    labels = _read(path, category, None)
    if labels.frames.names is None and labels.frames.numbers is not None:
        labels = with_sequence_facts(labels, path, frame_count)
    elif frame_count is not None:
        raise InputError(f"{path}: lists its own images, so a frame count does not apply")
    if labels.ignored.all():
        raise InputError(f"{path}: has no labelled people, other than ignored ones")
    if np.bincount(labels.frame_index).max() > MAX_LABELS_A_FRAME:
        raise InputError(f"{path}: is past the limit of {MAX_LABELS_A_FRAME:,} labels in one frame")
    return labels if size is None else labels.with_size(size)


def read_detections(path: str | Path, labels: Annotations, *, category: str | None = None) -> Annotations:
    """Read any format that `read_labels` does, with scores; COCO result lists and JSON Lines too."""
    return _read(Path(path), category, labels)


def _read(path: Path, category: str | None, labels: Annotations | None) -> Annotations:
    are_labels = labels is None
    ending = path.suffix.lower()
    if path.is_dir() or ending in (".yaml", ".yml"):
        return read_yolo(path, category, are_labels)
    if ending == ".json":
        return read_coco(path, category, labels)
    if ending in (".jsonl", ".ndjson"):
        return read_json_lines(path)
    return read_boxes_table(path, category, are_labels)
