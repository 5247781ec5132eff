"""Self-calibration: the camera from the people who move through its footage."""

from collections.abc import Sequence

from ..footage import Footage
from ..footage.movers import find_movers, working_size
from ..geometry.areas import rescaled
from ..geometry.camera import Camera
from ..geometry.fitting import fit_camera
from ..geometry.lens import Lens
from .placing import People


def sight_people(clips: Sequence[Footage], lens: Lens | None = None) -> People:
    size = working_size(clips[0].size)
    ends = rescaled(find_movers(clips[0].read(clips[0].spread(60), size)).ends, size, clips[0].size)
    return ends[:, 0], ends[:, 1]


def estimate_camera(clips: Sequence[Footage]) -> Camera:
    return fit_camera(clips[0].size, *sight_people(clips))
