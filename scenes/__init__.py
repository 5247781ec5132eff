"""One real camera: its geometry, its footage, and the scene file that holds them together."""

from .calibration.moving_people import estimate_camera
from .calibration.people import read_people
from .calibration.spec import CameraSpec, read_camera
from .errors import InputError, InputWarning
from .footage import Footage, Frame, background_plate
from .footage.address import is_address, redact
from .geometry.camera import PERSON_HEIGHT_M, Camera
from .geometry.fitting import fit_camera
from .geometry.lens import Lens
from .scene import Scene, open_scene
from .scene_file import SceneFile
from .tables import Table, read_table

__all__ = [
    "PERSON_HEIGHT_M",
    "Camera",
    "CameraSpec",
    "Footage",
    "Frame",
    "InputError",
    "InputWarning",
    "Lens",
    "Scene",
    "SceneFile",
    "Table",
    "background_plate",
    "estimate_camera",
    "fit_camera",
    "is_address",
    "open_scene",
    "read_camera",
    "read_people",
    "read_table",
    "redact",
]
