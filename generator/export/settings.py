"""Everything that can be chosen about a data set."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...scenes.schema import Settings
from ..population import MAX_PEOPLE

MAX_COUNT = 1_000_000


class DatasetSettings(Settings):
    """docs/generating.md explains each. Make one with `of` to get an `InputError` for a bad value."""

    count: int = Field(ge=1, le=MAX_COUNT)
    format: Literal["coco", "yolo", "crops", "mot"] = "coco"
    seed: int = Field(default=0, ge=0)
    renderer: Literal["numba", "pyrender"] = "numba"
    look: Literal["clothed", "silhouette"] = "clothed"
    per_frame: tuple[int, int] = (4, 16)
    boxes: Literal["visible", "full"] = "visible"
    image_format: Literal["jpg", "png"] = "jpg"
    fps: float = Field(default=10.0, ge=0.1, le=240)
    negatives: int | None = Field(default=None, ge=0, le=MAX_COUNT)
    holdout: int = Field(default=0, ge=0, le=10_000)
    backgrounds: str | None = None
    textures: Path | None = None
    motions: tuple[Path, ...] = ()
    model: Path | None = None
    search: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 0 <= self.per_frame[0] <= self.per_frame[1] <= MAX_PEOPLE:
            raise ValueError(f"the people in a frame must number from 0 to {MAX_PEOPLE}, the fewest first")
        if self.format == "mot" and self.count / self.fps > 86_400:
            raise ValueError("a mot clip is limited to 24 hours")
        if self.negatives is not None and self.format != "crops":
            raise ValueError("negatives belong to the crops format")
        if self.model and not self.search:
            raise ValueError(
                "a model is for searching the footage for people; give it, or turn the search off"
            )
        return self

    @classmethod
    def of(cls, **values: Any) -> Self:
        return cls.checked(values)

    @property
    def negative_count(self) -> int:
        return 0 if self.format != "crops" else self.count if self.negatives is None else self.negatives

    def recorded(self) -> dict[str, Any]:
        """For the manifest, which may be passed on: files by name, without their folders."""
        values = self.model_dump(mode="json")
        for key in ("backgrounds", "textures", "model"):
            values[key] = values[key] and Path(values[key]).absolute().name
        return values | {"motions": [path.absolute().name for path in self.motions]}
