"""The scene without the people who pass through it."""

import cv2
import numpy as np

_BLOCK_BYTES = 1 << 20  # of all frames together, so that a block stays in the processor's cache


def background_plate(frames: np.ndarray) -> np.ndarray:
    """The median of (n, ...) uint8 frames, value by value; the upper one when n is even.

    The median's bits are found from the top by counting, which vectorises where sorting does not.
    """
    count = len(frames)
    if count == 0 or frames.dtype != np.uint8:
        raise ValueError("a background plate needs at least one frame of uint8")
    values = frames.reshape(count, -1)
    plate = np.zeros(values.shape[1], np.uint8)
    counter, step = np.min_scalar_type(count), max(_BLOCK_BYTES // count, 1024)
    for start in range(0, len(plate), step):
        block, median = np.ascontiguousarray(values[:, start : start + step]), plate[start : start + step]
        for bit in (128, 64, 32, 16, 8, 4, 2, 1):
            below = (block < (median | bit)).view(np.uint8).sum(axis=0, dtype=counter)
            median |= (below <= count // 2).view(np.uint8) * np.uint8(bit)
    return plate.reshape(frames.shape[1:])


def exposure(frame: np.ndarray, plate: np.ndarray, by_colour: bool = True) -> np.ndarray:
    """The gains of blue, green and red that give the plate the frame's light: each its own, or all alike."""
    ratios = (frame[::8, ::8] + 4.0) / (plate[::8, ::8] + 4.0)
    return np.ones(3) * np.median(ratios, axis=(0, 1) if by_colour else None)


def change(frame: np.ndarray, plate: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """(h, w) uint8: the levels by which the frame differs from the plate times `gains`, a little smoothed."""
    blue, green, red = cv2.split(cv2.absdiff(frame, cv2.transform(plate, np.diag(gains))))
    return cv2.blur(cv2.max(cv2.max(blue, green), red), (3, 3))


def plate_behind(frames: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The plate of (n, h, w, 3) frames, each pixel from those in which (n, h, w) uint8 `hidden` is 0.

    A pixel that is always hidden gets a value that means nothing.
    """
    plate = np.empty_like(frames[0])
    for top in range(0, len(plate), 64):
        rows = slice(top, top + 64)
        # Hidden values are made black and white by turns, which leaves the median of the others in place.
        extremes = np.cumsum(hidden[:, rows], axis=0, dtype=np.uint8) % 2 * np.uint8(255)
        plate[rows] = background_plate(
            np.where(hidden[:, rows, :, None].view(bool), extremes[..., None], frames[:, rows])
        )
    return plate
