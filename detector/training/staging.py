"""The size at which to look at a scene, and its plan of windows."""

from ...scenes import Camera, InputError, Scene
from ...scenes.geometry.areas import polygon_mask
from ..scanning.perspective import Perspective
from ..scanning.plan import WindowPlan
from ..settings import TrainingSettings

_ROOMY_PX = 600  # a frame whose shorter side is longer is halved,
_SHARP_PX = 24  # as long as the smallest window stays this large
_MOST_PIXELS = 2_400_000
_MASK_STEP = 4


def _smallest(camera: Camera, settings: TrainingSettings) -> float:
    """The first size of window. It also finds people a little shorter."""
    return 1.08 * (settings.min_height_px or max(32, min(camera.size) / 18))


def working_size(camera: Camera, settings: TrainingSettings) -> tuple[int, int]:
    if min(camera.size) < 32:
        raise InputError(f"frames of {camera.width}x{camera.height} are too small to show a person")
    smallest, factor = WindowPlan.for_camera(Perspective(camera), _smallest(camera, settings)).smallest, 1
    while min(camera.size) / factor > _ROOMY_PX and smallest / factor / 2 >= _SHARP_PX:
        factor *= 2
    if camera.width * camera.height / factor**2 > _MOST_PIXELS:
        raise InputError(
            f"people of {smallest:.0f} pixels are too small to look for in frames of "
            f"{camera.width}x{camera.height}: raise min_height_px"
        )
    return camera.width // factor, camera.height // factor


def plan_for(scene: Scene, camera: Camera, size: tuple[int, int], settings: TrainingSettings) -> WindowPlan:
    zoom, walkable = size[1] / camera.height, None
    if scene.walkable:
        coarse = size[0] // _MASK_STEP, size[1] // _MASK_STEP
        walkable = polygon_mask(scene.walkable, coarse, zoom / _MASK_STEP)
    return WindowPlan.for_camera(
        Perspective(camera.resized(size), walkable), max(_smallest(camera, settings) * zoom, 16)
    )
