"""Everything that training learns, and the file that holds it."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..scenes import Camera, InputError
from ..scenes.files import replacing
from ..scenes.limits import check_frame_size
from .boosting.ensemble import MAX_DEPTH, Ensemble
from .scanning.stage import Stage, channels_of
from .scanning.window import COARSE, FINE, Window
from .settings import TrainingSettings

FORMAT_VERSION = 1
MAX_PLATES = 8
MAX_MODEL_BYTES = 256 << 20
_STAGES = {"coarse": COARSE, "fine": FINE}


@dataclass(frozen=True, eq=False)
class Model:
    camera: Camera
    """At the size of the training footage."""
    settings: TrainingSettings
    fps: float
    plates: np.ndarray
    """(clips, h, w, 3) BGR, at the working size."""
    walkable: np.ndarray
    """A mask, for `Perspective`."""
    smallest: float
    """The size of the smallest window, in working pixels."""
    coarse: Stage
    fine: Stage
    threshold: float

    @property
    def working_size(self) -> tuple[int, int]:
        """The (width, height) to which frames are scaled."""
        return self.plates.shape[2], self.plates.shape[1]

    def save(self, path: str | Path) -> None:
        """Write a NumPy archive whose bytes depend on the model alone."""
        description = {
            "format": "passerby",
            "version": FORMAT_VERSION,
            "camera": self.camera.to_dict(),
            "settings": self.settings.model_dump(),
            "fps": self.fps,
            "smallest": self.smallest,
            "threshold": self.threshold,
        }
        arrays = {
            "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
            "plates": self.plates,
            "walkable": self.walkable,
        }
        for name in _STAGES:
            stage: Stage = getattr(self, name)
            parts = vars(stage.classifier) | {"slopes": stage.slopes, "intercepts": stage.intercepts}
            arrays |= {f"{name}_{part}": array for part, array in parts.items()}
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, array in arrays.items():
                data = io.BytesIO()
                np.save(data, array)
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), data.getvalue(), zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        with open(path, "rb") as file:
            try:
                return _read(zipfile.ZipFile(file))
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            except Exception as error:  # the zip, NumPy and JSON readers raise a dozen kinds between them
                cause = str(error).strip("\"'").partition("\n")[0][:100] or type(error).__name__
                raise InputError(f"{path}: not a Passerby model, or a damaged one ({cause})") from None


def _read(archive: zipfile.ZipFile) -> Model:
    """Every number that a kernel will use as an index is checked here."""
    if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
        raise InputError(f"it unpacks to over {MAX_MODEL_BYTES >> 20} MB, the limit for a model")

    def array(name: str, dtype: type, *shape: int | None) -> np.ndarray:
        values = np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")))
        sides = zip(values.shape, shape, strict=True)
        _require(values.dtype == dtype and all(want in (None, got) and got for got, want in sides), name)
        _require(dtype is np.uint8 or bool((np.abs(values) <= 1e6).all()), name)
        return np.ascontiguousarray(values)

    description = json.loads(array("description", np.uint8, None).tobytes())
    _require(description["format"] == "passerby" and description["version"] >= 1, "format")
    if description["version"] > FORMAT_VERSION:
        raise InputError(
            f"the model is of format version {description['version']}, and this Passerby reads up to "
            f"{FORMAT_VERSION}: upgrade Passerby"
        )
    settings = TrainingSettings(**description["settings"])

    def stage(name: str, window: Window) -> Stage:
        run = window.columns * channels_of(settings.features)
        nodes = array(f"{name}_nodes", np.int32, None, None, 4)
        rounds, inner = nodes.shape[:2]
        _require(inner & (inner + 1) == 0 and inner < 1 << MAX_DEPTH, "nodes")
        _require(0 <= nodes[..., :2].min() <= nodes[..., :2].max() < window.rows * run, "nodes")
        leaves = array(f"{name}_leaves", np.float32, rounds, inner + 1)
        floors = array(f"{name}_floors", np.float32, rounds)
        slopes = array(f"{name}_slopes", np.float32, 4, window.rows, run)
        return Stage(Ensemble(nodes, leaves, floors), slopes, array(f"{name}_intercepts", np.float64, 4))

    plates = array("plates", np.uint8, None, None, None, 3)
    walkable = array("walkable", np.uint8, None, None)
    check_frame_size((plates.shape[2], plates.shape[1]), "its plate")
    fps, smallest, threshold = (float(description[key]) for key in ("fps", "smallest", "threshold"))
    _require(len(plates) <= MAX_PLATES and min(plates.shape[1:3]) >= 32, "plates")
    _require(0 < fps < 1e6 and 16 <= smallest < 1e5 and 0 <= threshold <= 1, "description")
    coarse, fine = (stage(name, window) for name, window in _STAGES.items())
    camera = Camera.from_dict(description["camera"])
    return Model(camera, settings, fps, plates, walkable, smallest, coarse, fine, threshold)


def _require(condition: bool, part: str) -> None:
    if not condition:
        raise ValueError(f"its {part} cannot be right")
