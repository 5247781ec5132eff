"""What goes wrong with a plate in use, done to training frames on purpose."""

import cv2
import numpy as np

from ...generator import ComposedFrame


def imprint(
    plate: np.ndarray, frame: ComposedFrame, share: float, sway_px: float, rng: np.random.Generator
) -> None:
    """Copy a `share` of the frame's people into `plate`, as blurred and shifted as a median leaves them."""
    chosen = np.append(rng.random(len(frame.boxes)) < share, False)
    mask = cv2.dilate(chosen.take(frame.person).view(np.uint8), np.ones((3, 3), np.uint8))
    image = cv2.GaussianBlur(frame.image, (5, 5), rng.uniform(0.2, 1.0))
    if sway_px:
        shift = rng.normal(0, sway_px, 2)
        image, mask = _nudged(image, shift), _nudged(mask, shift)
    cv2.copyTo(image, mask, plate)


def mishandled(
    image: np.ndarray, plate: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The pair after, now and then, another exposure, stale light on the plate, a sway, or noisy grey."""
    if rng.random() < 0.15:
        plate = cv2.multiply(plate, _light(plate.shape, rng), dtype=cv2.CV_8U)
    if rng.random() < 0.1:
        light = _light(plate.shape, rng)
        image, plate = (cv2.multiply(picture, light, dtype=cv2.CV_8U) for picture in (image, plate))
    if rng.random() < 0.15:
        plate = _nudged(plate, rng.normal(0, 0.4, 2))
    if rng.random() < 0.3:
        gain = np.exp(rng.normal(0, 0.25))
        image, plate = (cv2.convertScaleAbs(picture, alpha=gain) for picture in (image, plate))
    if rng.random() < 0.08:
        image, plate = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (image, plate))
        noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(2, 9)
        image = cv2.add(image, noise, dtype=cv2.CV_8U)
        image, plate = (cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) for picture in (image, plate))
    return image, plate


def _nudged(image: np.ndarray, shift: np.ndarray) -> np.ndarray:
    move = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _light(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Gains for each pixel and colour: patches of sun and shade, with edges from soft to hard."""
    height, width = shape[0] // 2 + 1, shape[1] // 2 + 1
    field = np.zeros((height, width), np.float32)
    for nodes, weight in ((5, 1.0), (14, 0.5), (40, 0.2)):
        coarse = rng.normal(0, weight, (nodes, nodes * 2 // 3)).astype(np.float32)
        field += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    sun = (field * np.float32(np.exp(rng.uniform(-1, 2.5)))).clip(-1, 1)
    depth = rng.uniform(0.05, 0.4) * np.array([rng.uniform(0.7, 1), 1, rng.uniform(1, 1.2)])
    return cv2.resize(1 + sun[..., None] * depth.astype(np.float32), shape[1::-1])
