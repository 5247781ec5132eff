"""Everything known about one camera's view."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .calibration.moving_people import sight_people
from .calibration.placing import People
from .calibration.spec import CameraSpec
from .errors import InputError
from .footage import Footage
from .footage.address import is_address, redact
from .geometry.camera import Camera
from .geometry.lens import Lens
from .progress import Progress
from .scene_file import SceneFile


@dataclass(frozen=True)
class _Origin:
    """How `camera` came about, and whether it took people seen in the footage."""

    spec: CameraSpec
    files: tuple[Path, ...]
    camera: Camera | None
    estimated: bool


@dataclass(frozen=True, eq=False)
class Scene:
    """Clips of one fixed camera. The camera and the (n, 2) pixel polygons are at the first clip's size.

    No `walkable` polygons means that people may stand anywhere on the ground. `settings` are for
    training. `stream` is the camera's live address, without its password, and `path` the scene file.
    """

    clips: tuple[Footage, ...]
    camera: Camera | None = None
    walkable: tuple[np.ndarray, ...] = ()
    occluders: tuple[np.ndarray, ...] = ()
    zones: dict[str, np.ndarray] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    stream: str | None = None
    password_env: str | None = None
    path: Path | None = None
    _origin: _Origin | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        given = [self.clips] if isinstance(self.clips, Footage | str | Path) else self.clips
        clips = tuple(clip if isinstance(clip, Footage) else Footage.open(clip) for clip in given)
        object.__setattr__(self, "clips", clips)
        if self.stream:
            object.__setattr__(self, "stream", redact(self.stream))
        if not clips and self.camera is None:
            raise InputError("a scene needs footage, or a camera")
        if clips and self.camera and self.camera.size != clips[0].size:
            object.__setattr__(self, "camera", self.camera.resized(clips[0].size))
        for clip in clips[1:]:
            if (clip.size[0] > clip.size[1]) != (self.size[0] > self.size[1]):
                raise InputError(f"{clip.path}: is turned on its side against {clips[0].path}")

    @staticmethod
    def load(path: str | Path) -> "Scene":
        """Read a scene file, open its footage, and work out its camera if it says anything of one."""
        return _from_file(SceneFile.read(path), Path(path))

    def save(self, path: str | Path) -> None:
        self.to_file().write(path)

    def to_file(self) -> SceneFile:
        """The scene as a file would hold it. The camera is as it was given, or else spelt out in full."""
        origin, spec = self._origin, CameraSpec(solved=self.camera and self.camera.to_dict())
        if origin and origin.camera is self.camera:
            spec = origin.spec
        values = {
            "footage": [clip.path for clip in self.clips],
            "stream": self.stream,
            "password_env": self.password_env,
            "size": self.size,
            "walkable": [np.round(polygon, 2).tolist() for polygon in self.walkable],
            "occluders": [np.round(polygon, 2).tolist() for polygon in self.occluders],
            "camera": spec,
            "zones": {name: np.round(polygon, 2).tolist() for name, polygon in self.zones.items()},
            "training": self.settings,
        }
        return SceneFile.checked(values)

    @property
    def size(self) -> tuple[int, int]:
        return self.camera.size if self.camera else self.clips[0].size

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file and folder that the scene was read from."""
        camera_files = self._origin.files if self._origin else ()
        return (*([self.path] if self.path else []), *(clip.path for clip in self.clips), *camera_files)

    @property
    def camera_is_estimated(self) -> bool:
        """Whether the camera rests on the shapes of moving people, so that detections would improve it."""
        return self.camera is None or bool(
            self._origin and self._origin.camera is self.camera and self._origin.estimated
        )

    def refit(self, heads_px: ArrayLike, feet_px: ArrayLike) -> Camera:
        """The camera that fits these (n, 2) people, and keeps whatever part of it the user gave."""
        spec = self._origin.spec if self._origin else CameraSpec()
        people = np.asarray(heads_px, float), np.asarray(feet_px, float)
        return spec.solve(self.size, lambda _: people, self.clips[0].pixel_aspect)


def open_scene(
    footage: Sequence[str | Path],
    camera: CameraSpec | None = None,
    size: tuple[int, int] | None = None,
    sample_beside: str | Path | None = None,
    sample_s: float | None = None,
    progress: Progress | None = None,
) -> Scene:
    """The scene of some clips, of one scene file, or of one stream address; or of a camera and `size` alone.

    `camera` replaces a scene file's. A stream without footage is recorded to a file beside `sample_beside`.
    """
    camera = camera or CameraSpec()
    if not footage:
        if camera.is_empty:
            raise InputError("give footage, or a frame size and a camera")
        solved = camera.solve(size)
        return Scene((), solved, _origin=_Origin(camera, camera.files, solved, False))
    if size:
        raise InputError("give footage or a frame size, not both")
    special = [name for name in footage if is_address(name) or Path(name).suffix.lower() == ".toml"]
    if special and len(footage) > 1:
        raise InputError(f"{redact(str(special[0]))}: a scene file or a stream must be the only footage")
    path = Path(special[0]) if special and not is_address(special[0]) else None
    file = (
        SceneFile.read(path)
        if path
        else SceneFile.checked({"stream": special[0]} if special else {"footage": footage})
    )
    if not camera.is_empty:
        file = file.model_copy(update={"camera": camera})
    if file.stream and not file.footage and sample_beside:
        from .footage.recording import record_sample

        if missing := [name for name in file.camera.files if not name.is_file()]:
            raise InputError(f"{missing[0]}: no such file")
        sample = record_sample(file.stream, Path(sample_beside), sample_s, file.password_env, progress)
        file = file.model_copy(update={"footage": (sample,)})
    return _from_file(file, path)


def _from_file(file: SceneFile, path: Path | None) -> Scene:
    if not file.footage:
        source = path or redact(file.stream or "")
        raise InputError(f"{source}: has a stream but no footage; record some with `passerby scene`")
    scene = Scene(
        tuple(map(Footage.open, file.footage)), stream=file.stream, password_env=file.password_env, path=path
    )
    size, sightings = scene.size, []
    spec = file.camera.with_marks_rescaled(file.size or size, size)

    def seen(lens: Lens | None) -> People:
        sightings.append(sight_people(scene.clips, lens))
        return sightings[-1]

    try:
        camera = None if spec.is_empty else spec.solve(size, seen, scene.clips[0].pixel_aspect)
    except InputError as error:
        raise (InputError(f"{path}: {error}") if path and not spec.files else error) from None
    return replace(
        scene,
        camera=camera,
        walkable=tuple(file.polygon_at(polygon, size) for polygon in file.walkable),
        occluders=tuple(file.polygon_at(polygon, size) for polygon in file.occluders),
        zones=file.zones_at(size),
        settings=dict(file.training),
        _origin=_Origin(spec, file.camera.files, camera, bool(sightings)),
    )
