"""Rendered people in a real camera's view, for training a detector or for export."""

from .ambience import Ambience
from .body.gait import Gaits
from .body.people import Crowd, People
from .body.skeleton import KEYPOINTS, PARTS
from .composer import ComposedFrame, Composer
from .population import Population
from .render.light import Light

__all__ = [
    "KEYPOINTS",
    "PARTS",
    "Ambience",
    "ComposedFrame",
    "Composer",
    "Crowd",
    "Gaits",
    "Light",
    "People",
    "Population",
]
