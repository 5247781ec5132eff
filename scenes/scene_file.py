"""scene.toml: its keys, and reading and writing it without opening anything that it names."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import tomli_w
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .calibration.spec import CameraSpec
from .errors import InputError
from .files import read_text, replacing
from .footage.address import is_address, redact
from .geometry.areas import rescaled
from .limits import MAX_CLIPS, MAX_POLYGON_POINTS, MAX_POLYGONS, MAX_SETTINGS_BYTES
from .schema import Number, Settings, Side, as_list, unknown_key
from .tables import column_name

FORMAT_VERSION = 1


def _as_polygons(value: Any) -> Any:
    """Let one polygon stand for a list of one."""
    is_one = isinstance(value, list) and value and isinstance(value[0], list) and value[0]
    return [value] if is_one and not isinstance(value[0][0], list) else value


def _no_address(value: Any) -> Any:
    if is_address(value):
        raise ValueError("an address belongs under the key stream")
    if "\0" in str(value):
        raise ValueError("is not a file name")
    return value


def _address(value: str) -> str:
    if not is_address(value):
        raise ValueError("must be an address that starts with rtsp:// or http://")
    return value


Polygon = Annotated[list[tuple[Number, Number]], Field(min_length=3, max_length=MAX_POLYGON_POINTS)]
Polygons = Annotated[tuple[Polygon, ...], BeforeValidator(_as_polygons), Field(max_length=MAX_POLYGONS)]
Clip = Annotated[Path, BeforeValidator(_no_address)]


class SceneFile(Settings):
    """Polygons and marked people are in the pixels of a frame of `size`, by default the first clip's."""

    format: int = FORMAT_VERSION
    footage: Annotated[tuple[Clip, ...], BeforeValidator(as_list), Field(max_length=MAX_CLIPS)] = ()
    stream: Annotated[str, AfterValidator(_address)] | None = Field(None, repr=False)
    password_env: str | None = None
    size: tuple[Side, Side] | None = None
    walkable: Polygons = ()
    occluders: Polygons = ()
    camera: CameraSpec = Field(default_factory=CameraSpec)
    zones: Annotated[dict[str, Polygon], Field(max_length=MAX_POLYGONS)] = Field(default_factory=dict)
    training: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def _complaint(cls, key: str) -> str:
        if key in CameraSpec.model_fields:
            return f"the key {key!r} belongs under [camera]"
        return unknown_key(key, cls.model_fields)

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        if not self.footage and not self.stream:
            raise ValueError('names no footage; add a line such as footage = ["clip.mp4"]')
        return self

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Read and check a scene file. Its paths come back usable from the working folder."""
        path = Path(path)
        text = read_text(path, MAX_SETTINGS_BYTES)
        try:
            values = tomllib.loads(text)
            if isinstance(version := values.get("format"), int) and version > FORMAT_VERSION:
                raise InputError(f"has format {version}, which needs a newer Passerby")
            file = cls.checked(values)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (ValueError, RecursionError) as error:
            hint = "; write paths with / or in single quotes" if "\\" in text else ""
            raise InputError(f"{path}: is not valid TOML: {error}{hint}") from None
        file = file.model_copy(update={"training": {column_name(k): v for k, v in file.training.items()}})
        return file._with_paths(lambda name: path.parent / os.path.expanduser(str(name).replace("\\", "/")))

    def values(self, folder: Path) -> dict[str, Any]:
        """The keys that are set, with paths relative to `folder` and no password."""
        file = self._with_paths(lambda name: _relative(name, folder.resolve()))
        values = {"format": FORMAT_VERSION} | file.model_dump(mode="json", exclude_defaults=True)
        if self.stream:
            values["stream"] = redact(self.stream)
        return {key: value for key, value in values.items() if value}

    def write(self, path: str | Path) -> None:
        text = toml_text(self.values(Path(path).parent))
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that this one names."""
        return (*self.footage, *self.camera.files)

    def polygon_at(self, polygon: Polygon, size: tuple[int, int]) -> np.ndarray:
        """One of this file's polygons as (n, 2) pixels of a frame of `size`."""
        return rescaled(polygon, self.size or size, size)

    def zones_at(self, size: tuple[int, int]) -> dict[str, np.ndarray]:
        return {name: self.polygon_at(polygon, size) for name, polygon in self.zones.items()}

    def _with_paths(self, change: Callable[[Path], Path]) -> Self:
        update = {"footage": tuple(map(change, self.footage)), "camera": self.camera.with_paths(change)}
        return self.model_copy(update=update)


def _relative(path: Path, folder: Path) -> Path:
    return Path(os.path.relpath(path.parent.resolve() / path.name, folder))


def toml_text(values: dict[str, Any]) -> str:
    """TOML with each list of numbers on one line, where the writer would give each number its own."""
    return re.sub(
        r"\[\n(?: +[-0-9][-+0-9.e]*,\n)+ *\]",
        lambda numbers: f"[{' '.join(numbers[0][1:-1].split()).rstrip(',')}]",
        tomli_w.dumps(values),
    )
