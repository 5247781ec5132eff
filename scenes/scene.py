"""Everything known about one camera's view."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .footage import Footage
from .geometry.camera import Camera


@dataclass(frozen=True, eq=False)
class Scene:
    clips: tuple[Footage, ...]
    camera: Camera | None = None
    walkable: tuple[np.ndarray, ...] = ()
    occluders: tuple[np.ndarray, ...] = ()
    zones: dict[str, np.ndarray] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
