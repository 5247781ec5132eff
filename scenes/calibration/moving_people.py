"""Self-calibration: the camera from the people who move through its footage."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..errors import InputError
from ..footage import Footage, scaled
from ..footage.movers import MOVER, camera_moves, find_movers, motion_size
from ..geometry.areas import rescaled
from ..geometry.camera import PERSON_HEIGHT_M, Camera
from ..geometry.fitting import fit_camera
from ..geometry.lens import Lens
from .consensus import Shapes, best_view, votes_of
from .placing import People

_FRAMES, _MOST_PASSES = 60, 4
_FEWEST_PLACES, _AMPLE_PLACES = 10, 30
_LEAST_SUPPORT = 0.15  # the share of all the movers' votes that must go to people
_INSTEAD = "mark some people with `passerby mark` and pass --people, or give --height, --tilt and --fov"


def estimate_camera(
    clips: Sequence[Footage], lens: Lens | None = None, frames: Sequence[np.ndarray] = ()
) -> Camera:
    """The camera, in approximate metres, with `size_error` saying how sure it is. `lens` is kept if given.

    `frames` saves decoding: for each clip, (n, h, w, 3) frames of any size that are spread over it.
    Raises `InputError` if the camera moves, or too few people walk by on their own.
    """
    return fit_camera(
        clips[0].size, *sight_people(clips, lens, frames), lens=lens, pixel_aspect=clips[0].pixel_aspect
    )


def sight_people(
    clips: Sequence[Footage], lens: Lens | None = None, frames: Sequence[np.ndarray] = ()
) -> People:
    """The heads and feet, at the first clip's size, of people who were seen whole and alone."""
    size = motion_size(clips[0].size)
    movers, places, support = np.empty(0, MOVER), 0, 0.0
    heads = feet = np.empty((0, 2))
    for found in _movers_by_pass(clips, size, frames):
        movers = np.concatenate([movers, found])
        if len(movers) >= _FEWEST_PLACES:
            agree, heads, feet = _agreeing(movers, size, lens, clips[0].pixel_aspect)
            places, votes = _count_places(heads, feet), votes_of(movers)
            support = votes[agree].sum() / votes.sum()
        if places >= _AMPLE_PLACES:
            break
    if places < _FEWEST_PLACES or support < _LEAST_SUPPORT:
        cause = (
            f"only {places} clear sightings"
            if places < _FEWEST_PLACES
            else "most of what moves is not a lone person"
        )
        raise InputError(
            f"{clips[0].path}: too few people walk through it to estimate the camera ({cause}).\n"
            f"Give longer footage, or {_INSTEAD}."
        )
    return rescaled(heads, size, clips[0].size), rescaled(feet, size, clips[0].size)


def _movers_by_pass(
    clips: Sequence[Footage], size: tuple[int, int], at_hand: Sequence[np.ndarray]
) -> Iterator[np.ndarray]:
    """Movers from the frames at hand, then from frames spread over the footage, then from those between."""
    if len(at_hand):
        stacks = (np.stack([scaled(frame, size) for frame in frames]) for frames in at_hand)
        yield np.concatenate([_movers(clip, frames) for clip, frames in zip(clips, stacks, strict=True)])
    clips = clips[:: math.ceil(len(clips) / 8)]
    count = max(_FRAMES // len(clips), 20)
    for turn in range(_MOST_PASSES):
        found = []
        for clip in clips:
            if turn < (passes := max(min(_MOST_PASSES, clip.count // count), 1)):
                found.append(_movers(clip, clip.read(clip.spread(count * passes)[turn::passes], size)))
        if found:
            yield np.concatenate(found)


def _movers(clip: Footage, frames: np.ndarray) -> np.ndarray:
    if camera_moves(frames):
        raise InputError(
            f"{clip.path}: the camera moves, pans or zooms, and it has to be fixed.\n"
            "Use a part of the footage in which it stands still."
        )
    return find_movers(frames)


def _agreeing(
    movers: np.ndarray, size: tuple[int, int], known: Lens | None, aspect: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose by a coarse vote, fit a camera to the chosen, and choose again by that."""
    lenses = [Lens.from_fov(size, fov, pixel_aspect=aspect) for fov in (20, 40, 65, 95)] + [
        Lens.from_fov(size, fov, True, pixel_aspect=aspect) for fov in (140, 190, 320)
    ]
    lens, up, log_height = best_view(movers, [known.resized(size)] if known else lenses)
    agree, heads, feet = Shapes(movers, lens).people(up, log_height)
    try:
        camera = fit_camera(size, heads, feet, lens=known, pixel_aspect=aspect)
    except InputError:
        camera = None
    # Traffic looks like people seen by a camera that lies on its side.
    if camera is None or (abs(camera.roll_deg) > 55 and camera.tilt_deg < 75):
        return np.zeros_like(agree), heads[:0], feet[:0]
    return Shapes(movers, camera.lens).people(
        camera.rotation[:, 2], math.log(PERSON_HEIGHT_M / camera.position[2])
    )


def _count_places(heads: np.ndarray, feet: np.ndarray) -> int:
    """How many different spots, a quarter of a person's height apart, the people were seen at."""
    step = float(np.median(np.hypot(*(heads - feet).T))) / 4 if len(feet) else 1.0
    return len(np.unique(feet // step, axis=0))
