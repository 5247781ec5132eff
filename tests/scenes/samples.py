"""Small inputs with known answers."""

from fractions import Fraction

import av
import cv2
import numpy as np
from passerby.scenes import PERSON_HEIGHT_M


def write_video(
    path,
    frames,
    fps=10,
    codec="libx264",
    stamps=None,
    rotation=0,
    pixels="yuv420p",
    muxing=None,
    aspect=1,
    **options,
):
    with av.open(str(path), "w", options=muxing or {}) as output:
        defaults = {"preset": "veryfast", "crf": "12"} if codec == "libx264" else {}
        stream = output.add_stream(codec, fps, defaults | options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.sample_aspect_ratio = pixels, Fraction(aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts, frame.time_base = stamps[index] if stamps else index, Fraction(1, fps)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def numbered_frames(count, size=(128, 64)):
    """Frames whose top half spells their index in eight bars, above noise."""
    frames = np.random.default_rng(0).integers(100, 130, (count, size[1], size[0], 3), np.uint8)
    bits = np.arange(count)[:, None] >> (np.arange(size[0]) * 8 // size[0]) & 1
    frames[:, : size[1] // 2] = 40 + 170 * bits[:, None, :, None]
    return frames


def number_in(image):
    height, width = image.shape[:2]
    return sum(int(image[height // 4, (2 * bit + 1) * width // 16, 1] > 125) << bit for bit in range(8))


def standing_people(camera, count, rng, height_m=PERSON_HEIGHT_M):
    """The heads and feet of people who are wholly in view, and not far off."""
    feet = rng.uniform((0, 0), camera.size, (200 * count, 2))
    heads = camera.heads(feet, height_m)
    near = np.hypot(*(camera.ground(feet) - camera.position[:2]).T) < max(
        2.2 * camera.position[2] / np.sin(np.radians(max(camera.tilt_deg, 8))) ** 1.2, 6
    )
    whole = ((heads > 0) & (heads < camera.size)).all(axis=1) & near
    return heads[whole][:count], feet[whole][:count]


def size_error(found, true):
    """The 90th percentile of the miss of a person's predicted head, over their length."""
    heads, feet = standing_people(true, 200, np.random.default_rng(9))
    lengths = np.hypot(*(heads - feet).T)
    return np.percentile(
        np.hypot(*(found.heads(feet) - heads).T) / np.maximum(lengths, np.median(lengths)), 90
    )


def texture(size, seed=0):
    coarse = np.random.default_rng(seed).integers(120, 190, (size[1] // 8, size[0] // 8, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def street(camera, count=24, people=4):
    """Frames of dark spindles as tall as people, at new places in each."""
    rng, frames = np.random.default_rng(0), np.stack([texture(camera.size)] * count)
    turns = np.linspace(0, 2 * np.pi, 12)
    rings = [(0.1, 0), (0.22, 0.9), (0.22, 1.4), (0.06, PERSON_HEIGHT_M)]
    body = np.array([(r * np.cos(turn), r * np.sin(turn), z) for r, z in rings for turn in turns])
    for frame in frames if people else ():
        for x, y in camera.ground(standing_people(camera, people, rng)[1]):
            outline = camera.project(body * rng.normal(1, 0.04) + (x, y, 0))
            if np.isfinite(outline).all():
                cv2.fillConvexPoly(frame, cv2.convexHull(outline.round().astype(np.int32)), (50, 40, 60))
    return frames
