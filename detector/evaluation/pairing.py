"""Which frame of the detections is which frame of the labels."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from ...scenes.errors import InputError
from ...scenes.footage.images import natural_order
from .annotations import Annotations

Keys = Sequence[Hashable]


def pair_frames(
    labels: Annotations, found: Annotations, allow_missing: bool
) -> tuple[Annotations, list[str]]:
    """The detections on labelled frames, indexed by the labels' frames, and notes on how they were paired."""
    notes: list[str] = []
    index = np.empty(0, np.int64)
    if len(found.frames):
        ours, theirs, numbered = _keys(labels, found, notes)
        places = {key: place for place, key in enumerate(ours)}
        moved = np.array([places.get(key, -1) for key in theirs])
        _check(labels, found, ours, theirs, numbered, allow_missing)
        index = moved[found.frame_index]
    if skipped := np.count_nonzero(index < 0):
        notes.append(f"{skipped:,} detections on frames without labels are not scored")
    return replace(found, frames=labels.frames, frame_index=index).take(index >= 0), notes


def _keys(labels: Annotations, found: Annotations, notes: list[str]) -> tuple[Keys, Keys, bool]:
    """A key for each frame of either side, and whether the keys are frame numbers."""
    ours, theirs = labels.frames, found.frames
    if ours.names is not None and theirs.names is not None:
        return *_name_keys(labels, found), False
    if ours.ids is not None and theirs.ids is not None:
        return ours.ids.tolist(), theirs.ids.tolist(), False
    return _frame_numbers(labels, found, True, notes), _frame_numbers(found, labels, False, notes), True


def _name_keys(labels: Annotations, found: Annotations) -> tuple[Keys, Keys]:
    """Names without their endings, and with as few of their folders as tell them apart."""
    paths = [[_path(name) for name in side.frames.names or ()] for side in (labels, found)]
    repeat = ""
    for depth in range(1, 2 + max(len(path.parts) for side in paths for path in side)):
        ours, theirs = (
            ["/".join((*path.parent.parts, path.stem)[-depth:]) for path in side] for side in paths
        )
        repeats = [(s.source, _repeated(keys)) for s, keys in [(labels, ours), (found, theirs)]]
        repeat = next((f"{source}: two images are named {key}" for source, key in repeats if key), "")
        if not repeat:
            return ours, theirs
    raise InputError(repeat)


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(normalize("NFC", name).replace("\\", "/").casefold())


def _repeated(keys: list[str]) -> str | None:
    return None if len(set(keys)) == len(keys) else repr(Counter(keys).most_common(1)[0][0])


def _frame_numbers(side: Annotations, other: Annotations, are_labels: bool, notes: list[str]) -> list[int]:
    """Each frame's place in the footage, worked out from the images' names where the file does not say."""
    frames = side.frames
    if frames.numbers is not None:
        return frames.numbers.tolist()
    if frames.names is None:
        return _whole_ids(side).tolist()
    others = other.frames.numbers if other.frames.numbers is not None else _whole_ids(other)
    paths = [_path(name) for name in frames.names]
    endings = [re.search(r"[0-9]{1,9}$", path.stem) for path in paths]
    numbers = [int(ending[0]) for ending in endings if ending]
    if not are_labels and frames.ids is not None and frames.ids.tolist() == numbers and min(numbers) > 0:
        return numbers
    if (are_labels or frames.complete) and others.max() <= len(paths):
        # The other side goes no further than there are images, so the images are the footage.
        order = sorted(range(len(paths)), key=lambda place: natural_order(Path(paths[place])))
        notes.append(f"the images of {side.source} are taken as frames 1 to {len(paths)}, by name")
        return (np.argsort(order) + 1).tolist()
    if len(set(numbers)) < len(paths):
        raise InputError(
            f"{side.source} names {len(paths)} images ({frames.names[0]}, ...) but {other.source} numbers "
            f"frames up to {others.max()}; use formats that both name images, or both number frames"
        )
    shift = int(min(numbers) == 0)
    notes.append(f"{frames.names[0]} of {side.source} is taken as frame {numbers[0] + shift}, and so on")
    return [number + shift for number in numbers]


def _whole_ids(side: Annotations) -> np.ndarray:
    ids = side.frames.ids
    if ids is None or ids.dtype.kind != "i" or ids.min() < 1:
        raise InputError(f"{side.source}: its image ids are not frame numbers from 1, and it has no names")
    return ids


def _check(
    labels: Annotations, found: Annotations, ours: Keys, theirs: Keys, numbered: bool, allow_missing: bool
) -> None:
    """Refuse files that speak of different frames. Detections that cover the labels may go beyond them."""
    known, mentioned = set(ours), set(theirs)
    missing = [key for key in ours if key not in mentioned]
    unknown = [key for key in theirs if key not in known]
    what = "frame" if numbered else "image"
    if len(missing) == len(ours):
        raise InputError(
            f"{found.source}: has no {what} in common with {labels.source}: "
            f"it starts with {theirs[0]}, and the labels with {ours[0]}"
        )
    if allow_missing or (numbered and not found.frames.complete):
        return
    if missing and (unknown or found.frames.complete):
        other = f", and has {unknown[0]}, which they lack" if unknown and not numbered else ""
        raise InputError(
            f"{found.source}: lacks {len(missing)} of the labels' {what}s, such as {missing[0]}{other}; "
            "--allow-missing scores them as having no detections"
        )
    if unknown and found.frames.names is None and not numbered:
        raise InputError(f"{found.source}: has image id {unknown[0]}, which {labels.source} lacks")
