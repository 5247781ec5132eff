"""The names of many cameras, by which `fleet` stores their models and `watch` finds them."""

from collections.abc import Iterable
from pathlib import Path

from ..scenes.errors import InputError


def name_cameras(scene_files: Iterable[Path]) -> dict[str, Path]:
    """Name each camera after its scene file, or after the folder of a file called scene.toml."""
    named: dict[str, tuple[str, Path]] = {}
    for path in scene_files:
        if path.suffix.lower() != ".toml":
            shown = "an address" if ":/" in str(path) else path  # which may hold a password
            raise InputError(f"{shown}: is not a scene file; write one with `passerby scene`")
        name = (path.stem.lower() == "scene" and path.parent.resolve().name) or path.stem
        _, first = named.setdefault(name.casefold(), (name, path))
        if first.resolve() != path.resolve():
            raise InputError(f"{path}: gives its camera the name {name!r}, as {first} does; rename one")
    return dict(named.values())


def model_path(folder: Path, camera: str) -> Path:
    return folder / f"{camera}.npz"
