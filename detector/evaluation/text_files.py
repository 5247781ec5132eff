"""MOTChallenge text, and tables whose header names the columns."""

import configparser
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...scenes.errors import InputError
from ...scenes.files import read_text
from ...scenes.limits import MAX_FRAMES, MAX_SETTINGS_BYTES
from ...scenes.tables import Table, read_table
from .annotations import Annotations, Frames, corners
from .categories import people_class

_FRAME = ("frame", "frame_number", "frame_id", "frame_no")
_IMAGE = ("image", "file_name", "filename", "file", "image_name")
_SCORE = ("score", "confidence", "conf")
_CLASS = ("class", "category", "label", "class_name")
_CORNERS = (("x1", "y1", "x2", "y2"), ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom"))
_SIZED = (
    ("bb_left", "bb_top", "bb_width", "bb_height"),
    ("left", "top", "width", "height"),
    ("x", "y", "w", "h"),
    ("x", "y", "width", "height"),
)


def read_boxes_table(path: Path, category: str | None, are_labels: bool) -> Annotations:
    table = read_table(path)
    if not len(table):
        if not table.header and read_text(path, MAX_SETTINGS_BYTES).strip():
            raise InputError(f"{path}: holds text, but no rows of boxes")
        return Annotations.numbered(np.empty(0), np.empty((0, 4)), source=str(path))
    return _by_header(table, category, are_labels) if table.header else _by_position(table, are_labels)


def _by_position(table: Table, are_labels: bool) -> Annotations:
    """frame, id, x, y, width, height, confidence; labels of nine columns go on with class and visibility."""
    if table.width < (6 if are_labels else 7):
        raise InputError(
            f"{table.path}: has {table.width} columns, but MOTChallenge rows are frame,id,x,y,width,height,"
            "confidence (for YOLO files, give their folder)"
        )
    has_class = are_labels and table.width == 9
    values = table.numbers([0, *range(2, 8 if has_class else min(table.width, 7))])
    scores = values[:, 5] if table.width > 6 else np.ones(len(values))
    if has_class:
        scores = scores * (np.abs(values[:, 6]) == 1)  # 1 is a pedestrian, -1 not stated
    numbers = _frame_numbers(table, values[:, 0])
    return Annotations.numbered(numbers, corners(values[:, 1:5]), scores, str(table.path))


def _by_header(table: Table, category: str | None, are_labels: bool) -> Annotations:
    """A row with an empty box lists a frame that has none."""
    frame, image, score = (_column(table, names) for names in (_FRAME, _IMAGE, _SCORE))
    box = next((names for names in _CORNERS + _SIZED if set(names) <= set(table.header)), None)
    for present, wanted in [
        (box, "x1,y1,x2,y2 or x,y,width,height"),
        (frame or image, "frame or image"),
        (score or are_labels, "score"),
    ]:
        if not present:
            raise InputError(f"{table.path}: its header lacks {wanted}: {', '.join(table.header)[:200]}")
    assert box is not None
    values = table.numbers([*box, score] if score else box, blank=np.nan)
    boxes = values[:, :4] if box in _CORNERS else corners(values[:, :4])
    scores = values[:, 4] if score else np.ones(len(values))
    if are_labels and "ignore" in table.header:
        scores = scores * (table.numbers(["ignore"], blank=0)[:, 0] == 0)
    frames, index = _frames(table, frame, image)
    filled = ~np.isnan(values[:, :4]).all(axis=1)
    if (kind := _column(table, _CLASS)) and filled.any():
        kinds = np.array([text.casefold() for text in table.texts(kind)])
        names = np.unique(kinds[filled]).tolist()
        numbers = [int(name) if name.isdecimal() else -place for place, name in enumerate(names, 1)]
        classes = dict(zip(numbers, names, strict=True))
        filled &= kinds == classes[people_class(classes, category, table.path)]
    return Annotations(str(table.path), frames, index[filled], boxes[filled], scores[filled])


def _frames(table: Table, frame: str | None, image: str | None) -> tuple[Frames, np.ndarray]:
    """The frames that the rows speak of, and each row's index among them."""
    names = table.texts(image) if image else []
    numbers = _frame_numbers(table, table.numbers([frame])[:, 0]) if frame else None
    if numbers is not None and not any(names):
        listed, index = np.unique(numbers, return_inverse=True)
        return Frames(numbers=listed), index
    if not all(names):
        raise InputError(f"{table.path}, line {table.lines[names.index('')]}: the image's name is missing")
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    index = np.array([places[name] for name in names])
    if numbers is not None:
        numbers = numbers[np.unique(index, return_index=True)[1]]
    # An apostrophe in front is how a CSV file keeps a spreadsheet from running a name as a formula.
    return Frames(tuple(name.removeprefix("'") for name in places), numbers), index


def _column(table: Table, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if name in table.header), None)


def _frame_numbers(table: Table, values: np.ndarray) -> np.ndarray:
    if len(odd := np.flatnonzero((values != np.floor(values)) | (values < 1) | (values > MAX_FRAMES))):
        raise InputError(
            f"{table.path}, line {table.lines[odd[0]]}: frame {values[odd[0]]:g} is not a whole number "
            f"from 1 to {MAX_FRAMES:,}"
        )
    return values.astype(np.int64)


def with_sequence_facts(labels: Annotations, path: Path, frame_count: int | None) -> Annotations:
    """Add what a seqinfo.ini (length and size) or a scene.json (size) near numbered labels says."""
    size, length = _sequence_facts(path.absolute())
    if (last := frame_count or length) is not None:
        if not 1 <= last <= MAX_FRAMES:
            raise InputError(f"{path}: a frame count of {last} is not from 1 to {MAX_FRAMES:,}")
        assert labels.frames.numbers is not None
        numbers = np.union1d(labels.frames.numbers, np.arange(1, last + 1))
        index = np.searchsorted(numbers, labels.frames.numbers)[labels.frame_index]
        labels = replace(labels, frames=Frames(numbers=numbers, complete=True), frame_index=index)
    return labels if size is None else labels.with_size(size)


def _sequence_facts(path: Path) -> tuple[tuple[int, int] | None, int | None]:
    file = (path.parents[1] if path.parent.name == "gt" else path.parent) / "seqinfo.ini"
    try:
        if file.is_file():
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(read_text(file, MAX_SETTINGS_BYTES))
            facts = parser["Sequence"]
            return (int(facts["imWidth"]), int(facts["imHeight"])), int(facts["seqLength"])
        if (file := path.with_name("scene.json")).is_file():
            facts = json.loads(read_text(file, MAX_SETTINGS_BYTES))
            if "width" in facts:
                return (int(facts["width"]), int(facts["height"])), None
    except (configparser.Error, KeyError, TypeError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file}: does not give the frames' size and number ({cause})") from None
    return None, None
