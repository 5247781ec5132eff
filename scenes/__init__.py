"""One real camera: its geometry, its footage, and the scene file that holds them together."""

from .calibration import read_camera
from .calibration.people import read_people
from .errors import InputError, InputWarning
from .footage import Footage, Frame, background_plate
from .geometry.camera import PERSON_HEIGHT_M, Camera
from .geometry.fitting import fit_camera
from .geometry.lens import Lens
from .scene import Scene
from .tables import Table, read_table

__all__ = [
    "PERSON_HEIGHT_M",
    "Camera",
    "Footage",
    "Frame",
    "InputError",
    "InputWarning",
    "Lens",
    "Scene",
    "Table",
    "background_plate",
    "fit_camera",
    "read_camera",
    "read_people",
    "read_table",
]
