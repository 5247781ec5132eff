"""Everything that can be chosen about training. A preset is one set of these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..scenes.errors import InputError

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"look": "silhouette", "features": "blocks", "learner": "table", "empty_frames": False},
}


class TrainingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int = Field(0, ge=0)
    effort: float = Field(1.0, ge=0.02, le=3)
    """Scales the number of composed frames and of boosting rounds."""
    renderer: Literal["numba", "pyrender"] = "numba"
    look: Literal["clothed", "silhouette"] = "clothed"
    features: Literal["novelty", "cells", "blocks"] = "novelty"
    """HOG cells of brightness and of the difference from the plate; of brightness alone; or its blocks."""
    learner: Literal["tree", "table"] = "tree"
    bag_size: int = Field(2, ge=1, le=16)
    """Negatives cut from the footage in each bag. 1 takes each at its word."""
    empty_frames: bool = True
    """Whether to put the plate over whatever moves in a frame before cutting negatives from it."""
    min_height_px: float | None = Field(None, ge=16)
    """The smallest person to look for. By default 32 pixels, or an 18th of the shorter side if more."""

    @classmethod
    def preset(cls, name: str = "default", **changes: Any) -> "TrainingSettings":
        if name not in PRESETS:
            raise InputError(f"there is no preset {name!r}: choose from {', '.join(PRESETS)}")
        try:
            return cls(**(PRESETS[name] | changes))
        except ValidationError as error:
            first = error.errors()[0]
            unknown = first["type"] == "extra_forbidden"
            cause = f"unknown; the settings are {', '.join(cls.model_fields)}" if unknown else first["msg"]
            raise InputError(f"training setting {first['loc'][0]!r}: {cause}") from None
