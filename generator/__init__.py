"""Rendered people in a real camera's view, for training a detector or for export."""

from .ambience import Ambience
from .body.gait import Gaits
from .body.people import Crowd, People
from .body.skeleton import KEYPOINTS, PARTS
from .clip import Clip
from .composer import CLUTTER, ComposedFrame, Composer
from .population import Population
from .render.light import Light

__all__ = [
    "CLUTTER",
    "KEYPOINTS",
    "PARTS",
    "Ambience",
    "Clip",
    "ComposedFrame",
    "Composer",
    "Crowd",
    "Gaits",
    "Light",
    "People",
    "Population",
]
