"""The FOOTAGE argument and CAMERA options that several commands share."""

import inspect
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .progress import progress_bar

if TYPE_CHECKING:
    from ..scenes import Scene


def _camera_option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Camera", show_default=False)


def parse_size(text: str | None) -> tuple[int, int] | None:
    """(width, height) from an option such as 1280x720."""
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX*,\u00d7]\s*([0-9]{1,9})\s*", text)):
        raise typer.BadParameter(f"{text!r} is not a size such as 1280x720")
    return int(sides[1]), int(sides[2])


@dataclass(frozen=True, repr=False)
class SceneOptions:
    """What the user said of the footage and the camera. The fields are the options."""

    footage: Annotated[
        list[str] | None,
        typer.Argument(
            help="Videos or folders of images from one camera; or a scene.toml; or a stream address."
        ),
    ] = None
    camera: Annotated[list[Path] | None, _camera_option("A calibration file; twice for a pair.", "FILE")] = (
        None
    )
    people: Annotated[Path | None, _camera_option("A CSV of head_x,head_y,foot_x,foot_y.", "FILE")] = None
    height: Annotated[float | None, _camera_option("Metres above the ground.", "M")] = None
    tilt: Annotated[float | None, _camera_option("Degrees below level; 90 is straight down.", "DEG")] = None
    fov: Annotated[float | None, _camera_option("Field of view from left to right.", "DEG")] = None
    roll: Annotated[float | None, _camera_option("Positive if the horizon rises to the right.", "DEG")] = None
    fisheye: Annotated[bool, _camera_option("The lens is a fisheye.", None, "--fisheye")] = False
    unit: Annotated[str | None, _camera_option("The calibration's unit, where unclear.", "m|cm|mm")] = None
    calibration_size: Annotated[
        str | None, _camera_option("The calibration's frame, if unstated.", "WxH")
    ] = None
    sample_seconds: Annotated[
        float | None,
        typer.Option(
            help="How long to record a stream; by default, until people have been seen.", metavar="S"
        ),
    ] = None

    def open(self, out: Path, size: str | None = None) -> "Scene":
        """The scene. A stream is first recorded beside `out`; `size` (WxH) stands in for footage."""
        from ..scenes import CameraSpec, open_scene

        same = ("people", "height", "tilt", "fov", "roll", "fisheye", "unit")
        camera = CameraSpec.checked(
            {name: getattr(self, name) for name in same}
            | {"calibration": self.camera or (), "calibration_size": parse_size(self.calibration_size)}
        )
        with ExitStack() as stack:
            bar = cache(lambda: stack.enter_context(progress_bar()))  # shown only if a stream is recorded
            return open_scene(
                self.footage or (),
                camera,
                parse_size(size),
                out,
                self.sample_seconds,
                lambda *step: bar()(*step),
            )


def with_scene(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command FOOTAGE and the CAMERA options, gathered in its first parameter.

    @with_scene
    def train(source: SceneOptions, out: Annotated[Path, typer.Option()]) -> None:
        scene = source.open(out)
    """
    shared = list(inspect.signature(SceneOptions).parameters.values())
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (shared[0], *own, *shared[1:])]

    @wraps(command)
    def gathered(**values: Any) -> None:
        command(SceneOptions(**{each.name: values.pop(each.name) for each in shared}), **values)

    gathered.__signature__ = inspect.Signature(parameters)  # pyright: ignore[reportAttributeAccessIssue]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
