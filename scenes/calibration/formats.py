"""Calibration files as other programs write them. Each gives some part of a camera."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np

from ..errors import InputError
from ..files import read_text
from ..geometry.lens import Lens
from ..limits import MAX_SETTINGS_BYTES
from ..tables import parse_number, read_table
from .tsai import tsai_camera

_KINDS = "Tsai XML, a .ci file, OpenCV YAML, XML or JSON, ROS camera_info, or a 3x3 homography"
# The names in use, in lower case and without underscores. Of a stereo pair, the first camera is read.
_MATRIX = ("cameramatrix", "k", "m1", "k1", "mtx", "intrinsicmatrix", "intrinsics", "intrinsic", "m")
_DISTORTION = ("distortioncoefficients", "distcoeffs", "distcoeff", "distortion", "dist", "d", "d1")
_ROTATION = ("rvec", "rotationvector", "rotationmatrix", "rotation", "r")
_TRANSLATION = ("tvec", "translationvector", "translation", "t")
_HOMOGRAPHY = ("homography", "homographymatrix", "h")
_MAX_NESTING, _MAX_VALUES = 20, 50_000


@dataclass(frozen=True, eq=False)
class Calibration:
    """What some files say of a camera. `translation` is in the files' own unit of length.

    `lens.size` means nothing unless `size` is set. `homography` maps ground to pixels, or the other way.
    """

    lens: Lens | None = None
    size: tuple[int, int] | None = None
    rotation: np.ndarray | None = None
    translation: np.ndarray | None = None
    homography: np.ndarray | None = None
    usual_unit: str | None = None


def read_calibration(paths: Sequence[Path]) -> Calibration:
    """The parts of one camera, from one file or from several that each hold another part."""
    whole = Calibration()
    for path in paths:
        text = read_text(path, MAX_SETTINGS_BYTES).strip()
        try:
            part = _parse(path, text)
        except InputError as error:
            raise (error if str(error).startswith(str(path)) else InputError(f"{path}: {error}")) from None
        given = {key.name: value for key in fields(part) if (value := getattr(part, key.name)) is not None}
        if twice := [name for name in given if name != "size" and getattr(whole, name) is not None]:
            raise InputError(f"{path}: gives the {twice[0]}, and so does an earlier calibration file")
        whole = replace(whole, **given)
    return whole


def _parse(path: Path, text: str) -> Calibration:
    if not text:
        raise InputError("is empty")
    if text.startswith("<"):
        return _from_xml(text)
    if re.search("focallengthx", text, re.I):
        return _from_ci(text)
    if re.search(r"""^[ \t{]*["']?[a-z]\w*["']?[ \t]*:(?=[ \t]*($|[\[{!]))""", text, re.I | re.M):
        return _from_named(_yaml_values(text))
    if len(re.findall(r"[0-9][0-9.e+-]*", text)) >= 6 and (table := read_table(path)).width in (3, 9):
        return Calibration(homography=_homography(table.numbers()))
    raise InputError(f"is not a calibration that can be read ({_KINDS})")


def _from_xml(text: str) -> Calibration:
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which no calibration needs")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InputError(f"is not well-formed XML: {error}") from None
    if any(name.lower() in ("kappa1", "focal", "dpx") for element in root.iter() for name in element.attrib):
        lens, rotation, translation = tsai_camera(root)
        return Calibration(lens, lens.size, rotation, translation, usual_unit="mm")
    values = {}
    for element in root:
        data = next((child for child in element if child.tag.lower() == "data"), element)
        values[element.tag] = (data.text or "").split()
    return _from_named(values)


def _yaml_values(text: str) -> dict[str, Any]:
    """Top-level values, all as text, of OpenCV's and ROS's YAML, and of JSON."""
    import yaml

    text, depth = re.sub(r"^%YAML.*", "", text).replace("\t", " "), 0
    try:
        for count, event in enumerate(yaml.parse(text, yaml.CBaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_NESTING or count > _MAX_VALUES:
                raise InputError("is nested too deeply, or has too many values, for a calibration")
        documents = [found for found in yaml.load_all(text, yaml.CBaseLoader) if isinstance(found, dict)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"is not well-formed YAML{f', at line {mark.line + 1}' if mark else ''}") from None
    values = {name: value for document in documents for name, value in document.items()}
    for name, value in values.items():
        if isinstance(value, dict):
            values[name] = next((data for key, data in value.items() if key.lower() == "data"), None)
    return values


def _from_named(values: dict[str, Any]) -> Calibration:
    values = {name.lower().replace("_", ""): value for name, value in values.items()}

    def numbers(names: tuple[str, ...], *counts: int) -> np.ndarray | None:
        name = next((name for name in names if name in values), None)
        return None if name is None else _numbers(name, values[name], counts)

    lens = size = rotation = None
    width, height = numbers(("imagewidth", "width"), 1), numbers(("imageheight", "height"), 1)
    if (pair := numbers(("imagesize", "resolution"), 2)) is not None:
        width, height = pair[:1], pair[1:]
    if width is not None and height is not None and min(width[0], height[0]) > 0:
        size = (round(width[0]), round(height[0]))
    if (matrix := numbers(_MATRIX, 9)) is not None:
        model = str(_words(values.get("distortionmodel", ""))[:1]).lower()
        fisheye = "equidistant" in model or "fisheye" in model or _words(values.get("fisheyemodel")) == ["1"]
        lens = _lens(matrix.reshape(3, 3), numbers(_DISTORTION, 0, 4, 5, 8, 12, 14), fisheye)
    # A stereo pair's R and T place one camera against the other, and ROS's R rectifies.
    translation = None if {"m2", "k2"} & set(values) else numbers(_TRANSLATION, 3)
    if translation is not None:
        if (turn := numbers(_ROTATION, 3, 9)) is None:
            raise InputError("has a translation, but no rotation (rvec)")
        rotation = cv2.Rodrigues(turn)[0] if len(turn) == 3 else turn.reshape(3, 3)
    elif "rvec" in values:
        raise InputError("has a rotation, but no translation (tvec)")
    plane = numbers(_HOMOGRAPHY, 9)
    if lens is None and rotation is None and plane is None:
        raise InputError(f"holds no camera_matrix, rvec and tvec, or homography; expected {_KINDS}")
    return Calibration(lens, size, rotation, translation, None if plane is None else _homography(plane))


def _words(value: Any) -> list[str]:
    """The scalars of a value, a list or a list of lists. Anything deeper, or long, reads as one bad word."""
    rows = [
        row if isinstance(row, list) else [row] for row in (value if isinstance(value, list) else [value])
    ]
    if sum(map(len, rows)) > 1000:
        return ["..."]
    return [word if isinstance(word, str) else "..." for row in rows for word in row]


def _numbers(name: str, value: Any, counts: tuple[int, ...]) -> np.ndarray:
    found = [parse_number(word) for word in _words(value)]
    if len(found) not in counts or not all(number is not None and abs(number) < 1e12 for number in found):
        raise InputError(f"{name} must hold {' or '.join(str(count) for count in counts if count)} numbers")
    return np.array(found, float)


def _lens(matrix: np.ndarray, distortion: np.ndarray | None, fisheye: bool) -> Lens:
    if matrix[2, :2].any() and not matrix[:2, 2].any():  # as MATLAB stores it
        matrix = matrix.T
    (fx, skew, cx), (zero, fy, cy), last = matrix.tolist()
    if zero or last != [0, 0, 1] or abs(skew) > 0.01 * abs(fx):
        raise InputError("the camera matrix must have the form [fx 0 cx; 0 fy cy; 0 0 1]")
    terms = () if distortion is None else tuple(distortion.tolist())
    most = 4 if fisheye else 8
    if any(terms[most:]):
        raise InputError(f"only the first {most} distortion terms are supported, and later ones are not zero")
    return Lens((1, 1), (fx, fy), (cx, cy), terms[:most], fisheye)


def _homography(values: np.ndarray) -> np.ndarray:
    if values.size != 9:
        raise InputError(f"a homography has 3 rows of 3 numbers, not {values.size} numbers")
    matrix = values.reshape(3, 3) / max(np.abs(values).max(), 1e-300)
    if np.linalg.matrix_rank(matrix) < 3:
        raise InputError("the homography is singular")
    return matrix


def _from_ci(text: str) -> Calibration:
    """The Oxford Town Centre's format: `Name = value` lines, with the rotation as a quaternion."""
    values = {name.lower(): value for name, value in re.findall(r"^[ \t]*(\w+)[ \t]*[=:](.*)$", text, re.M)}

    def numbers(prefix: str, *endings: str) -> list[float]:
        names = [prefix + ending for ending in endings]
        if missing := [name for name in names if name.lower() not in values]:
            raise InputError(f"{missing[0]} is missing")
        return [float(_numbers(name, values[name.lower()], (1,))[0]) for name in names]

    (fx, fy), (cx, cy) = numbers("FocalLength", *"XY"), numbers("PrincipalPoint", *"XY")
    skew = numbers("Skew", "")[0] if "skew" in values else 0
    terms = np.array(numbers("Distortion", "K1", "K2", "P1", "P2"))
    lens = _lens(np.array([[fx, skew, cx], [0, fy, cy], [0, 0, 1]]), terms, fisheye=False)
    *axis, w = numbers("Rotation", *"XYZW")
    sine = float(np.linalg.norm(axis))
    if abs(np.hypot(sine, w) - 1) > 0.01:
        raise InputError("RotationX, Y, Z and W are not a unit quaternion")
    rotation = cv2.Rodrigues(np.array(axis) * 2 * np.arctan2(sine, w) / max(sine, 1e-12))[0]
    return Calibration(lens, None, rotation, np.array(numbers("Translation", *"XYZ")), usual_unit="m")
