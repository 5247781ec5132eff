"""People and negatives to learn from and to test on, as crops or as features."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from ...detector.features import hog
from ...generator.export.crops import CROP_SIZE
from ...scenes.errors import InputError, InputWarning
from ...scenes.footage.clip import scaled
from ...scenes.footage.images import list_images, read_image
from .arrays import read_arrays

MAX_IMAGES = 100_000  # in one folder
_TEST_SHARE = 0.25
_PEOPLE = ("people", "person", "persons", "pos", "positive", "positives")
_NEGATIVES = ("background", "backgrounds", "neg", "negative", "negatives")


@dataclass(frozen=True, eq=False)
class Samples:
    """`values` are BGR crops (n, 128, 64, 3) or features (n, d); `sources` name their photos or frames."""

    values: np.ndarray
    sources: np.ndarray
    names: np.ndarray

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice) -> "Samples":
        return Samples(self.values[rows], self.sources[rows], self.names[rows])

    @classmethod
    def join(cls, parts: "Iterable[Samples]") -> "Samples":
        columns = zip(*((part.values, part.sources, part.names) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    @property
    def are_crops(self) -> bool:
        return self.values.ndim == 4

    @cached_property
    def described(self) -> "Samples":
        """The same samples as features: a crop's are its HOG."""
        return replace(self, values=np.array([hog(crop) for crop in self.values])) if self.are_crops else self

    def some(self, count: int, rng: np.random.Generator) -> "Samples":
        return self[np.sort(rng.permutation(len(self))[:count])]


@dataclass(frozen=True, eq=False)
class CropSet:
    """`about` says, for a report, what the data is; `inputs` are the files and folders that it came from."""

    people: Samples
    negatives: Samples
    test_people: Samples
    test_negatives: Samples
    about: str
    inputs: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        kinds = (
            "people to learn from",
            "negatives to learn from",
            "people to test on",
            "negatives to test on",
        )
        for kind, samples in zip(kinds, self.parts, strict=True):
            if not len(samples):
                raise InputError(f"{self.inputs[0] if self.inputs else 'the data'}: leaves no {kind}")

    @property
    def parts(self) -> tuple[Samples, Samples, Samples, Samples]:
        return self.people, self.negatives, self.test_people, self.test_negatives

    @classmethod
    def from_features(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        X_test: np.ndarray | None = None,
        y_test: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        source: Path | None = None,
    ) -> "CropSet":
        """People are labelled 1, negatives 0 or -1. With no test set, a quarter of the `groups` is one."""
        where = f"{source}: " if source else ""
        people, negatives = _by_label(X, y, groups, f"{where}X and y")
        if X_test is None and y_test is None:
            parts = _split(people, negatives)
        else:
            parts = people, negatives, *_by_label(X_test, y_test, None, f"{where}X_test and y_test")
            if parts[2].values.shape[1] != people.values.shape[1]:
                raise InputError(f"{where}X and X_test have different numbers of features")
        return cls(*parts, f"Features from {source or 'arrays'}.", (source,) if source else ())


def read_features(path: str | Path) -> CropSet:
    """From a .npz file of `X` and `y`, and perhaps `X_test`, `y_test` and `groups`."""
    arrays = read_arrays(path)
    X, y = (arrays.get(name, arrays.get(f"{name}_train")) for name in "xy")
    if X is None or y is None:
        raise InputError(f"{path}: needs arrays X and y (found: {', '.join(arrays)[:200]})")
    return CropSet.from_features(X, y, *map(arrays.get, ("x_test", "y_test", "groups")), source=Path(path))


def read_crops(folder: str | Path) -> CropSet:
    """From `people/` and `background/`: under `train/` and `test/`, or else to be split by source photo."""
    folder = Path(folder)
    split = any(child.name.lower() == "train" for child in _folders(folder))
    roots = [_child(folder, (name,)) for name in ("train", "test")] if split else [folder]
    files = [class_files(_child(root, names)) for root in roots for names in (_PEOPLE, _NEGATIVES)]
    parts = [_read(each, folder) for each in files]
    if split:
        parts[:2] = _apart_from_test(parts[:2], Samples.join(parts[2:]), folder)
    people, negatives, test_people, test_negatives = parts if split else _split(*parts)
    how = "split as its folders are" if split else "with a quarter of the source photos kept for the test"
    return CropSet(people, negatives, test_people, test_negatives, f"Crops from {folder}, {how}.", (folder,))


def class_files(folder: Path) -> list[Path]:
    if not (files := list_images(folder)):
        raise InputError(f"{folder}: is an empty class: it holds no images")
    if len(files) > MAX_IMAGES:
        raise InputError(f"{folder}: is past the limit of {MAX_IMAGES:,} images")
    return files


def source_photos(files: list[Path], least: int = 4) -> list[str]:
    """Crops of one photo are named as `photo12a`, `photo12b` or as `photo12_0`, `photo12_1`.

    Where that leaves under `least` photos, the names must mean something else, as `s1_1` does for a face.
    """
    stems = [file.stem.casefold() for file in files]
    photos = [re.sub(r"(?<=[0-9])(?:[a-z]|[_-][0-9]{1,3})$", "", stem) for stem in stems]
    return photos if len(set(photos)) >= least else stems


def fingerprint(image: np.ndarray) -> bytes:
    """The same for copies of an image, mirrored or not."""
    return min(blake2b(each.tobytes(), digest_size=16).digest() for each in (image, image[:, ::-1]))


def _folders(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    return [child for child in folder.iterdir() if child.is_dir()]


def _child(folder: Path, names: tuple[str, ...]) -> Path:
    found = [child for child in _folders(folder) if child.name.lower() in names]
    if len(found) != 1:
        raise InputError(f"{folder}: needs {'just one' if found else 'a'} folder named {names[0]}")
    return found[0]


def _read(files: list[Path], root: Path) -> Samples:
    crops = np.empty((len(files), *CROP_SIZE[::-1], 3), np.uint8)
    for crop, file in zip(crops, files, strict=True):
        crop[:] = scaled(read_image(file), CROP_SIZE)
    first: dict[bytes, str] = {}
    sources = list(map(first.setdefault, map(fingerprint, crops), source_photos(files)))
    return Samples(crops, np.array(sources), np.array([file.relative_to(root).as_posix() for file in files]))


def _apart_from_test(training: list[Samples], test: Samples, folder: Path) -> list[Samples]:
    """Without copies of test crops, and without crops named after a test photo.

    A name with no crop's suffix says nothing, since each folder may number its files from 1.
    """
    copies = set(map(fingerprint, test.values))
    photos = {source for source, name in zip(test.sources, test.names, strict=True) if _is_cut(source, name)}
    kept = []
    for part in training:
        leaks = [
            fingerprint(crop) in copies or (source in photos and _is_cut(source, name))
            for crop, source, name in zip(part.values, part.sources, part.names, strict=True)
        ]
        if any(leaks):
            example = part.names[leaks.index(True)]
            message = f"{folder}: {sum(leaks)} left out for sharing a photo with the test, such as {example}"
            warnings.warn(message, InputWarning, stacklevel=3)
        kept.append(part[~np.array(leaks)] if any(leaks) else part)
    return kept


def _is_cut(source: str, name: str) -> bool:
    return source != Path(name).stem.casefold()


def _split(people: Samples, negatives: Samples) -> tuple[Samples, Samples, Samples, Samples]:
    """The same split every time, so that seeds are compared on one test."""
    rng, tested = np.random.default_rng(0), people.sources[:0]
    seen = tested
    for samples in (people, negatives):
        sources = rng.permutation(np.setdiff1d(samples.sources, seen))
        tested, seen = np.append(tested, sources[: round(_TEST_SHARE * len(sources))]), samples.sources
    ours, others = (np.isin(samples.sources, tested) for samples in (people, negatives))
    return people[~ours], negatives[~others], people[ours], negatives[others]


def _by_label(X: object, y: object, groups: object, where: str) -> tuple[Samples, Samples]:
    X, y = np.asarray(X), np.asarray(y)
    if X.ndim != 2 or not X.size or y.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"{where} must be (samples, features) and (samples,), not {X.shape} and {y.shape}")
    if X.dtype.kind not in "biuf" or not np.isfinite(X).all():
        raise InputError(f"{where}: the features must be finite numbers")
    if y.dtype.kind not in "biuf" or set(np.unique(y).tolist()) not in ({0, 1}, {-1, 1}):
        raise InputError(f"{where}: both classes are needed, with 1 for people and 0 or -1 for negatives")
    rows = np.arange(len(X))
    sources = rows if groups is None else np.asarray(groups)
    if sources.shape != rows.shape:
        raise InputError(f"{where} have {len(X)} samples, but groups has shape {sources.shape}")
    samples, positive = Samples(X, sources, np.char.add("row ", rows.astype(str))), y.ravel() == 1
    return samples[positive], samples[~positive]
