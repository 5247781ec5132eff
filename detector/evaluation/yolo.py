"""YOLO folders: a text file an image, with rows of class, centre, size and perhaps score, in fractions."""

from pathlib import Path

import numpy as np
import yaml
from PIL import ExifTags, Image

from ...scenes.errors import InputError
from ...scenes.files import read_text
from ...scenes.footage.images import list_images
from ...scenes.limits import MAX_SETTINGS_BYTES
from ...scenes.tables import read_table
from ..boxes import around
from .annotations import Annotations, Frames
from .categories import people_class

_NAME_LISTS = ("classes.txt", "obj.names")
_DESCRIPTIONS = ("data.yaml", "dataset.yaml", "data.yml")
_MAX_FRACTION = 4  # a box may reach past the frame, but further than this it is in pixels


def read_yolo(path: Path, category: str | None, are_labels: bool) -> Annotations:
    """Read a folder of text files; or, of a data set's folder or YAML, its only or its validation split."""
    if not path.exists():
        raise InputError(f"{path}: no such file")
    root = path if path.is_dir() else path.parent
    folder = (root / "labels" if (root / "labels").is_dir() else root).absolute()
    if not (files := _label_files(folder)):
        splits = [child for child in folder.iterdir() if child.is_dir()]
        splits = [split for split in splits if split.name.lower().startswith("val")] or splits
        if len(splits) == 1:
            files = _label_files(folder := splits[0])
    if not files:
        raise InputError(f"{path}: holds no YOLO .txt files; give the folder that does, such as labels/val")
    images = _images(folder) if are_labels else {}
    names = tuple(sorted(files.keys() | images.keys()))  # an image without a file has no people
    tables = [_rows(files[name], are_labels) if name in files else np.empty((0, 6)) for name in names]
    rows, index = np.concatenate(tables), np.repeat(np.arange(len(names)), [len(rows) for rows in tables])
    if len(odd := np.flatnonzero(~(np.abs(rows[:, 1:5]) <= _MAX_FRACTION).all(axis=1))):
        raise InputError(f"{files[names[index[odd[0]]]]}: YOLO boxes are fractions of the image, not pixels")
    classes = _class_names(path, folder) or dict.fromkeys(map(int, np.unique(rows[:, 0])), "") | {0: "person"}
    people = rows[:, 0] == people_class(classes, category, path)
    sizes = np.array([_size(images[name]) for name in names], float) if len(images) == len(names) else None
    # The ending keeps a dot inside a name from being taken for the start of one.
    frames = Frames(tuple(f"{name}.txt" for name in names), sizes=sizes, complete=are_labels)
    rows, source = rows[people], str(root / folder.relative_to(root.absolute()))
    return Annotations(source, frames, index[people], around(rows[:, 1:3], rows[:, 3:5]), rows[:, 5], True)


def _label_files(folder: Path) -> dict[str, Path]:
    files = (file for file in folder.iterdir() if file.suffix.lower() == ".txt" and file.name[0] != ".")
    return {file.stem: file for file in files if file.name.lower() not in (*_NAME_LISTS, "readme.txt")}


def _images(folder: Path) -> dict[str, Path]:
    """The images among the label files, or where the last `labels` in their path reads `images`."""
    before, found, after = f"{folder.as_posix()}/".rpartition("/labels/")
    twin = Path(f"{before}/images/{after}")
    return {file.stem: file for file in list_images(twin if found and twin.is_dir() else folder)}


def _rows(file: Path, are_labels: bool) -> np.ndarray:
    """(n, 6) class, centre, size and score."""
    if not (text := read_text(file, MAX_SETTINGS_BYTES).strip()):
        return np.empty((0, 6))
    try:  # a data set has too many files to work out the form of each
        rows = np.loadtxt(text.split("\n"), ndmin=2, comments=None)
    except ValueError:
        rows = read_table(file).numbers()
    if not np.isfinite(rows).all():
        raise InputError(f"{file}: holds a number that is not finite")
    if rows.shape[1] == 5 and are_labels:
        return np.column_stack([rows, np.ones(len(rows))])
    if rows.shape[1] != 6:
        form = "class x y width height" + " score" * (not are_labels)
        raise InputError(f"{file}: has {rows.shape[1]} columns, but YOLO rows are: {form}")
    if are_labels:
        rows[:, 5] = 1
    return rows


def _class_names(path: Path, folder: Path) -> dict[int, str]:
    places = [folder, *folder.parents[: 2 if "labels" in folder.parts[-2:] else 0]]
    near = [place / name for place in places for name in _DESCRIPTIONS + _NAME_LISTS]
    if (file := next(filter(Path.is_file, [path, *near]), None)) is None:
        return {}
    text = read_text(file, MAX_SETTINGS_BYTES)
    if file.name in _NAME_LISTS:
        return dict(enumerate(text.strip().split("\n")))
    try:
        names = yaml.safe_load(text)["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): name if isinstance(name, str) else "" for number, name in pairs}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{file}: has no list of class names under `names`") from None


def _size(file: Path) -> tuple[int, int]:
    """An image's width and height as it is shown, from its header alone."""
    try:
        with Image.open(file) as image:
            turned = image.format == "JPEG" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return (image.height, image.width) if turned else image.size
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{file}: is damaged, or is not an image") from None
