"""From a calibration's own frame size, unit and axes to a camera in metres with z up."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError, InputWarning
from ..geometry.camera import PERSON_HEIGHT_M, Camera
from ..geometry.lens import Lens

People = tuple[np.ndarray, np.ndarray]
Pose = tuple[Lens, np.ndarray, np.ndarray]

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_USUAL_HEIGHTS_M = (1.0, 40.0)
_USUAL_SIZES = (
    (320, 240),
    (640, 480),
    (720, 576),
    (1280, 720),
    (1280, 960),
    (1920, 1080),
    (2560, 1440),
    (3840, 2160),
)
_OFF_CENTRE = 0.12  # of the frame: how far from its middle a lens's centre may be
_WORST_ERROR = 0.3


def sized_lens(lens: Lens, stated: tuple[int, int] | None, size: tuple[int, int] | None, source: str) -> Lens:
    """A lens calibrated at size `stated`, for frames of `size`. Its centre tells an unstated size."""

    def off_centre(frame: tuple[int, int]) -> float:
        return float(np.abs(np.divide(lens.centre_px, frame) - 0.5).max())

    if stated is None and size and off_centre(size) < _OFF_CENTRE:
        stated = size
    if stated is None:
        stated = min(_USUAL_SIZES, key=off_centre)
        if off_centre(stated) > _OFF_CENTRE:
            raise InputError("the size of the calibrated frames is not stated; give --calibration-size WxH")
        if size:
            message = f"{source}: states no frame size, and is taken to be for {stated[0]}x{stated[1]}"
            warnings.warn(f"{message}; if not, give --calibration-size", InputWarning, stacklevel=2)
    size = size or stated
    shapes = np.log([stated[0] / max(stated[1], 1), size[0] / size[1]])
    if shapes.prod() < 0 and abs(shapes.sum()) < 0.1 < abs(shapes[0]):
        raise InputError(
            f"it is for {stated[0]}x{stated[1]} frames, but the footage is {size[0]}x{size[1]}: "
            "one of the two has been turned on its side"
        )
    return replace(lens, size=stated).resized(size)


def upright_camera(pose: Pose) -> Camera:
    """The camera of a pose, in the pose's own unit. If its z axis points down, y and z are reversed."""
    lens, rotation, translation = pose
    position = -rotation.T @ translation
    flip = np.array([1, -1, -1] if position[2] < 0 else [1, 1, 1])
    return Camera(lens, rotation * flip, position * flip)


def in_metres(
    cameras: Sequence[Camera], unit: str | None, usual_unit: str | None, people: Callable[[], People]
) -> Camera:
    """The right one of some cameras, in metres. `people` is called only if the choice or the unit is open."""
    height = cameras[0].position[2]
    low, high = _USUAL_HEIGHTS_M
    units = [unit] if unit else [name for name, metres in METRES_IN.items() if low <= height * metres <= high]
    units = [usual_unit] if usual_unit and usual_unit in units else units
    doubt = f"the camera's height is {height:.6g}, in an unknown unit; give --unit m, cm or mm"
    options = [_scaled(camera, METRES_IN[name]) for camera in cameras for name in units or METRES_IN]
    if len(options) == 1:
        return options[0]
    try:
        best, error = _closest(options, people())
    except InputError as error:
        raise (error if len(cameras) > 1 else InputError(doubt)) from None
    if error > 2 * _WORST_ERROR:
        raise InputError("no lens makes this pose fit the people in view" if len(cameras) > 1 else doubt)
    return best if len(cameras) == 1 else replace(best, approximate=True, size_error=min(error, 1))


def at_height(camera: Camera, height_m: float) -> Camera:
    """The same view in a world scaled so that the camera is `height_m` up."""
    return _scaled(camera, height_m / camera.position[2])


def scaled_by_people(cameras: Sequence[Camera], people: People) -> Camera:
    """The one of some cameras of unknown scale that, once scaled, best explains people of average height."""
    options = []
    for camera in cameras:
        statures = _statures(camera, people)
        if (statures > 0).any():
            options.append(_scaled(camera, PERSON_HEIGHT_M / float(np.median(statures[statures > 0]))))
    best, error = _closest(options, people) if options else (cameras[0], np.inf)
    if error > _WORST_ERROR:
        raise InputError(
            "it does not fit the people in view; if it is for another frame size, give --calibration-size"
        )
    return replace(best, approximate=True, size_error=max(error, 0.02))


def _scaled(camera: Camera, factor: float) -> Camera:
    return replace(camera, position=camera.position * factor)


def _statures(camera: Camera, people: People) -> np.ndarray:
    """How tall each person is, in the camera's unit, by where the ray to the head passes over the feet."""
    heads, feet = people
    rays, offsets = camera.rays(heads), camera.ground(feet) - camera.position[:2]
    with np.errstate(all="ignore"):
        return camera.position[2] + rays[:, 2] * np.hypot(*offsets.T) / np.hypot(*rays[:, :2].T)


def _closest(cameras: Sequence[Camera], people: People) -> tuple[Camera, float]:
    """The camera to which the people are nearest to average height, and its relative error."""
    with np.errstate(all="ignore"):
        logs = np.abs(np.log([_statures(camera, people) / PERSON_HEIGHT_M for camera in cameras]))
    errors = 1.4826 * np.median(np.nan_to_num(logs, nan=9, posinf=9), axis=1)
    return cameras[int(errors.argmin())], float(errors.min())
