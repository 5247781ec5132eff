"""Labelled images, and how they are split for training and testing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....scenes.errors import InputError
from ....scenes.footage.images import natural_order, read_image
from ..crops import MAX_IMAGES, Samples, class_files, fingerprint, source_photos
from ..site import Site
from .describing import prepared

MAX_CLASSES = 300
_TRANSFER_POOL, _TRANSFER_SHARE, _TRANSFER_TEST = 1200, 2 / 3, 600  # of each class

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Task:
    """`splits(seed)` gives pairs of indices to learn from and to test on; `learnable` is all of the first."""

    images: Sequence[Path] | np.ndarray
    labels: np.ndarray
    classes: tuple[str, ...]
    splits: Callable[[int], list[Split]]
    learnable: np.ndarray
    about: str
    inputs: tuple[Path, ...]

    def image(self, index: int) -> np.ndarray:
        image = self.images[index]
        return prepared(read_image(image)) if isinstance(image, Path) else image


def read_classes(folder: str | Path, folds: int = 5) -> Task:
    """A folder with a folder of images for each class, to be cross-validated. Two folds are half splits."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    classes = [
        child for child in folder.iterdir() if child.is_dir() and not child.name.startswith((".", "__"))
    ]
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"{folder}: needs 2 to {MAX_CLASSES} folders, one a class, and has {len(classes)}")
    if folds < 2:
        raise InputError(f"cross-validation takes two folds or more, not {folds}")
    classes.sort(key=natural_order)
    members = [class_files(each) for each in classes]
    files = [file for each in members for file in each]
    if len(files) > MAX_IMAGES:
        raise InputError(f"{folder}: is past the limit of {MAX_IMAGES:,} images")
    labels = np.repeat(np.arange(len(classes)), [len(each) for each in members])
    groups = _groups(members, [fingerprint(read_image(file)) for file in files], folds)
    for label, each in enumerate(classes):
        if (count := len(set(groups[labels == label]))) < folds:
            raise InputError(f"{each}: has {count} distinct source photos, too few for {folds} folds")

    def splits(seed: int) -> list[Split]:
        fold = _deal(labels, groups, folds, np.random.default_rng(seed))
        return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(folds)]

    about = (
        f"{len(files):,} images of {len(classes)} classes from {folder}, cross-validated in {folds} folds."
    )
    return Task(
        files, labels, tuple(each.name for each in classes), splits, np.arange(len(files)), about, (folder,)
    )


def transfer_task(site: Site) -> Task:
    """Learn from rendered people and windows of unlabelled footage; test on equally many labelled of each."""
    known, rng = site.require_labels(), np.random.default_rng(0)
    tested = min(len(known.test_people), len(known.test_negatives), _TRANSFER_TEST)
    parts = [site.unlabelled(_TRANSFER_POOL, rng), site.rendered(_TRANSFER_POOL, rng)]
    parts += [known.test_negatives.some(tested, rng), known.test_people.some(tested, rng)]
    labels = np.repeat([0, 1, 0, 1], [len(part) for part in parts])
    pool, test = np.split(np.arange(len(labels)), [len(labels) - 2 * tested])

    def splits(seed: int) -> list[Split]:
        return [(np.random.default_rng(seed).permutation(pool)[: int(_TRANSFER_SHARE * len(pool))], test)]

    about = (
        f"{site.about} Each run learns from {len(splits(0)[0][0]):,} rendered people and windows of the "
        f"unlabelled footage, and is tested on {tested} labelled people and as many negatives."
    )
    return Task(
        Samples.join(parts).values, labels, ("background", "person"), splits, pool, about, known.inputs
    )


def _groups(members: list[list[Path]], fingerprints: list[bytes], folds: int) -> np.ndarray:
    """A number for each image, shared by copies, and by a class's crops of one photo."""
    names = [f"{label}/{name}" for label, files in enumerate(members) for name in source_photos(files, folds)]
    photos, copies = (np.unique(keys, return_inverse=True)[1] for keys in (names, fingerprints))
    links = coo_array((np.ones(len(names)), (photos, len(names) + copies)), (2 * len(names),) * 2)
    return connected_components(links, directed=False)[1][photos]


def _deal(labels: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each image's fold. A class's groups are shuffled and dealt round like cards."""
    fold_of, turn = np.full(groups.max() + 1, -1), 0
    for label in range(labels.max() + 1):
        own = np.unique(groups[labels == label])
        own = rng.permutation(own[fold_of[own] < 0])
        fold_of[own], turn = (turn + np.arange(len(own))) % folds, turn + len(own)
    return fold_of[groups]
