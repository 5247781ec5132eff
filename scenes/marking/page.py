"""Filling the page with frames, and with what the scene already has."""

import base64
import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..footage import Footage, scaled, size_within
from ..footage.movers import find_movers, motion_size, mover_lengths
from ..geometry.fitting import MIN_PEOPLE
from ..scene import Scene
from ..scene_file import toml_text

_SHOWN, _LOOKED_AT = 8, 32
_MOST_PIXELS = 1920 * 1080
_GOES_WITH_PEOPLE = ("calibration", "calibration_size", "unit", "height", "fov", "fisheye", "distortion")


def marking_page(scene: Scene, folder: Path) -> str:
    """The page's HTML. The scene file that it saves has paths relative to `folder`."""
    file = replace(scene, walkable=(), occluders=()).to_file()
    values = file.values(folder)
    camera = values.pop("camera", {})
    data = {
        "name": scene.clips[0].path.name,
        "size": scene.size,
        "frames": [_embedded(frame) for frame in _busy_frames(scene)],
        "people": np.hstack(file.camera.marked_people()).tolist(),
        "fewest": MIN_PEOPLE,
        "walkable": [polygon.tolist() for polygon in scene.walkable],
        "occluders": [polygon.tolist() for polygon in scene.occluders],
        "scene": toml_text(values),
        "camera": toml_text({"camera": camera}) if camera else "",
        "lens": toml_text({key: camera[key] for key in camera if key in _GOES_WITH_PEOPLE}),
    }
    page = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return page.replace("@DATA@", json.dumps(data).replace("<", "\\u003c"))


def _busy_frames(scene: Scene) -> list[np.ndarray]:
    """From each stretch of the footage, the frame with the most people standing clear of others."""
    size = size_within(scene.size, _MOST_PIXELS)
    clips = scene.clips[:: -(-len(scene.clips) // _SHOWN)]
    return [frame for clip in clips for frame in _busiest(clip, size, _SHOWN // len(clips))]


def _busiest(clip: Footage, size: tuple[int, int], count: int) -> np.ndarray:
    frames = clip.read(clip.spread(_LOOKED_AT), size)
    movers = find_movers(np.stack([scaled(frame, motion_size(size)) for frame in frames]))
    crowd = np.bincount(movers["frame"], mover_lengths(movers), len(frames))
    stretches = np.array_split(np.arange(len(frames)), min(count, len(frames)))
    return frames[[stretch[crowd[stretch].argmax()] for stretch in stretches]]


def _embedded(frame: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
