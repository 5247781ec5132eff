"""Checking a scene by eye: its scene file, a preview picture, and the page for marking people."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..scenes import PERSON_HEIGHT_M, Camera, InputError, Scene, SceneFile, background_plate, estimate_camera
from ..scenes.files import replacing
from ..scenes.footage import size_within
from ..scenes.geometry.areas import inside, pixel_grid, rescaled
from .outputs import check_outputs

_MOST_PIXELS = 1600 * 900
_PEOPLE = 12
_SOFTWARE = "Passerby"
_MOST_LINES = 24
_GRID = (255, 255, 255)
_MARK = (0, 230, 255)
_WALKABLE = (107, 255, 43)
_OCCLUDER = (77, 77, 255)
_ZONE = (255, 190, 60)


def check_ending(out: Path, ending: str) -> None:
    if out.suffix.lower() != ending:
        raise InputError(f"{out}: the name must end in {ending}")


def write_scene(scene: Scene, out: Path) -> tuple[Camera, Path]:
    """Write the scene file and a preview beside it. Returns the camera shown, and the preview's path.

    If `out` is the file that the scene came from and nothing has changed, only the preview is drawn again.
    """
    picture = out.with_name(f"{out.stem}-preview.png")
    _check_picture(picture, scene)
    unchanged = bool(scene.path and out.exists() and out.samefile(scene.path)) and _says_the_same(scene, out)
    if not unchanged:
        check_outputs([out], scene.files)
        _check_nothing_is_lost(scene.to_file(), out)
    camera = scene.camera or estimate_camera(scene.clips)
    with replacing(picture) as draft:
        signature = PngInfo()
        signature.add_text("Software", _SOFTWARE)
        Image.fromarray(preview(scene, camera)[..., ::-1]).save(draft, pnginfo=signature, compress_level=1)
        if not unchanged:
            scene.save(out)
    return camera, picture


def write_marking_page(scene: Scene, out: Path) -> None:
    from ..scenes.marking import marking_page

    check_outputs([out], scene.files)
    page = marking_page(scene, out.parent)
    with replacing(out) as draft:
        draft.write_text(page, encoding="utf-8")


def _check_picture(picture: Path, scene: Scene) -> None:
    """The user did not choose this name, so it may disturb nothing of theirs."""
    if any(picture.parent.resolve() == clip.path.resolve() for clip in scene.clips):
        raise InputError(f"{picture}: would become a frame of the footage; write to another folder")
    check_outputs([picture], scene.files)
    if picture.exists() and f"Software\0{_SOFTWARE}".encode() not in picture.read_bytes()[:200]:
        raise InputError(f"{picture}: is not a preview of Passerby's, and is in the way of one; move it")


def _says_the_same(scene: Scene, path: Path) -> bool:
    return Scene.load(path).to_file() == scene.to_file() if SceneFile.read(path).footage else False


def _check_nothing_is_lost(new: SceneFile, out: Path) -> None:
    """Areas, clicks and settings in a scene file are somebody's work."""
    if not out.is_file() or not out.stat().st_size:
        return
    try:
        old = SceneFile.read(out)
    except InputError:
        raise InputError(f"{out}: exists and is not a scene file; write to another name") from None
    lost = [
        key
        for key in ("walkable", "occluders", "zones", "training", "stream")
        if getattr(old, key) and not getattr(new, key)
    ]
    lost += ["marks"] if old.camera.marks and not new.camera.marks else []
    if lost:
        raise InputError(
            f"{out}: its {' and '.join(lost)} would be lost; write to another name, or remove it"
        )


def preview(scene: Scene, camera: Camera) -> np.ndarray:
    """A real frame with a ground grid, the scene's areas, and rendered people beside the real ones."""
    from ..generator import Ambience, Composer, Population

    size = size_within(scene.size, _MOST_PIXELS)
    camera, clip = camera.resized(size), scene.clips[0]
    frames = clip.read(clip.spread(7), size)
    image = frames[len(frames) // 2].copy()
    feet = _standing_places(camera, [rescaled(polygon, scene.size, size) for polygon in scene.walkable])
    step_m = _draw_grid(image, camera, camera.ground(feet))
    adults = Population(heights_m=(PERSON_HEIGHT_M, PERSON_HEIGHT_M), children=0, in_company=0, crowds=0)
    occluders = [rescaled(polygon, scene.size, size) for polygon in scene.occluders]
    ambience = Ambience.measure(frames, background_plate(frames))
    composer = Composer(camera, ambience, adults, occluders=occluders)
    room = size[0] * size[1] / max(np.median(np.square(camera.heads(feet) - feet).sum(axis=1)), 1)
    composed = composer.compose(image, np.random.default_rng(0), int(np.clip(room / 2, 3, _PEOPLE)), feet)
    image = np.ascontiguousarray(composed.image)
    for x1, y1, x2, y2 in composed.boxes.round().astype(int).tolist():
        cv2.rectangle(image, (x1, y1), (x2, y2), _MARK, 1)
    areas = [(polygon, _WALKABLE, "") for polygon in scene.walkable]
    areas += [(polygon, _OCCLUDER, "") for polygon in scene.occluders]
    for polygon, colour, name in areas + [(polygon, _ZONE, name) for name, polygon in scene.zones.items()]:
        corners = rescaled(polygon, scene.size, size).round().astype(np.int32)
        cv2.polylines(image, [corners], True, colour, 2, cv2.LINE_AA)
        _write(image, name, corners.mean(axis=0), colour)
    legend = np.zeros((26, size[0], 3), np.uint8)
    _write(
        legend,
        f"Grid: {step_m:g} m. Boxed people are rendered: they should be as tall as real ones.",
        (6, 18),
        _GRID,
    )
    return np.vstack([image, legend])


def _standing_places(camera: Camera, walkable: list[np.ndarray]) -> np.ndarray:
    """Pixels at which a person would be large enough to judge; whole, and on walkable ground, if possible."""
    feet = pixel_grid(camera.size, 60)
    heads = camera.heads(feet)
    heights = np.nan_to_num(np.hypot(*(heads - feet).T))
    chosen = heights >= min(max(0.2 * heights.max(), 8), 0.08 * camera.height, heights.max())
    if walkable and not (chosen & inside(walkable, feet)).any():
        raise InputError("the walkable area covers no ground on which the camera could see a person")
    for wish in (inside(walkable, feet), ((heads >= 0) & (heads < camera.size)).all(axis=1)):
        chosen = chosen & wish if (chosen & wish).any() else chosen
    return feet[chosen]


def _draw_grid(image: np.ndarray, camera: Camera, places: np.ndarray) -> float:
    """Draw world-aligned lines over the (n, 2) places, and return their spacing in metres."""
    low, high = places.min(axis=0), places.max(axis=0)
    typical = float(np.ptp(np.percentile(places, [10, 90], axis=0), axis=0).max())
    step = next((step for step in (0.5, 1, 2, 5, 10, 20, 50) if typical / step <= _MOST_LINES), 100)
    ticks = [
        np.arange(np.floor(a / step) - 2, np.ceil(b / step) + 3)[:400] * step
        for a, b in zip(low, high, strict=True)
    ]
    layer = image.copy()
    for axis in (0, 1):
        points = np.zeros((len(ticks[axis]), 400, 3))
        points[..., axis] = ticks[axis][:, None]
        points[..., 1 - axis] = np.linspace(ticks[1 - axis][0], ticks[1 - axis][-1], 400)
        pixels = camera.project(points)
        segments = np.stack([pixels[:, :-1], pixels[:, 1:]], axis=2).reshape(-1, 2, 2)
        segments = segments[(np.abs(segments) < 2 * max(camera.size)).all(axis=(1, 2))]
        cv2.polylines(layer, list((segments * 16).astype(np.int32)), False, _GRID, 1, cv2.LINE_AA, 4)
    cv2.addWeighted(layer, 0.45, image, 0.55, 0, image)
    return step


def _write(
    image: np.ndarray, text: str, place: np.ndarray | tuple[int, int], colour: tuple[int, int, int]
) -> None:
    cv2.putText(
        image, text, (int(place[0]), int(place[1])), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA
    )
