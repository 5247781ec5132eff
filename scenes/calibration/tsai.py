"""Tsai's camera model, as the XML files of PETS, TUD and EPFL hold it."""

from xml.etree.ElementTree import Element

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.lens import Lens
from ..tables import parse_number


def tsai_camera(root: Element) -> tuple[Lens, np.ndarray, np.ndarray]:
    """The lens, rotation and translation of a <Camera> element, the last in the file's own unit."""
    values = {key.lower(): text for element in root.iter() for key, text in element.attrib.items()}

    def number(name: str) -> float:
        value = parse_number(values.get(name, ""))
        if value is None or not abs(value) < 1e9:
            raise InputError(
                f"{name} is not a number" if name in values else f"the attribute {name} is missing"
            )
        return value

    focal, dpx, dpy, sx = map(number, ("focal", "dpx", "dpy", "sx"))
    if min(focal, dpx, dpy, sx) < 1e-9:
        raise InputError("focal, dpx, dpy and sx must be positive")
    size = (round(number("width")), round(number("height")))
    focal_px, centre = (focal * sx / dpx, focal / dpy), (number("cx"), number("cy"))
    reach = np.hypot(*(np.maximum(centre, np.subtract(size, centre)) / focal_px))
    lens = Lens(size, focal_px, centre, _rational_terms(number("kappa1") * focal**2, reach))
    rx, ry, rz = (
        cv2.Rodrigues(axis * number(name))[0]
        for axis, name in zip(np.eye(3), ("rx", "ry", "rz"), strict=True)
    )
    return lens, rz @ ry @ rx, np.array([number("tx"), number("ty"), number("tz")])


def _rational_terms(kappa: float, reach: float) -> tuple[float, ...]:
    """OpenCV's terms for Tsai's `ideal = seen (1 + kappa seen^2)`, fitted to well past the radius `reach`."""
    if abs(kappa) * reach**2 < 1e-7:
        return ()
    limit = 1.5 * reach if kappa > 0 else min(1.5 * reach, 0.8 / np.sqrt(-3 * kappa))
    seen = np.linspace(0, limit, 200)
    gain = 1 / (1 + kappa * seen**2)
    powers = ((seen / gain) ** 2)[:, None] ** [1, 2]
    k1, k2, k4, k5 = np.linalg.lstsq(np.hstack([powers, -gain[:, None] * powers]), gain - 1)[0].tolist()
    return (k1, k2, 0.0, 0.0, 0.0, k4, k5, 0.0)
