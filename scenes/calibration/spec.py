"""What a user says about a camera, and the camera that follows from it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from ..errors import InputError
from ..geometry.areas import check_sees_people, rescaled
from ..geometry.camera import Camera
from ..geometry.fitting import fit_camera
from ..geometry.lens import Lens
from ..limits import MAX_PEOPLE
from ..schema import Number, Settings, Side, as_list
from .formats import Calibration, read_calibration
from .homography import poses_from_homography
from .people import check_in_frame, read_people
from .placing import METRES_IN, People, at_height, in_metres, scaled_by_people, sized_lens, upright_camera

_FOVS_DEG = np.geomspace(8, 140, 400)


class CameraSpec(Settings):
    """The CAMERA options, and a scene file's [camera] table. Lengths are in metres and angles in degrees.

    `marks` are people given in place, as (head_x, head_y, foot_x, foot_y); `solved` is `Camera.to_dict()`.
    """

    calibration: Annotated[tuple[Path, ...], BeforeValidator(as_list), Field(max_length=4)] = ()
    calibration_size: tuple[Side, Side] | None = None
    unit: Annotated[Literal["m", "cm", "mm"], BeforeValidator(lambda unit: str(unit).lower())] | None = None
    people: Path | None = None
    marks: Annotated[tuple[tuple[Number, Number, Number, Number], ...], Field(max_length=MAX_PEOPLE)] = ()
    height: Annotated[Number, Field(gt=0)] | None = None
    tilt: Number | None = None
    roll: Number | None = None
    fov: Number | None = None
    fisheye: bool = False
    distortion: tuple[Number, ...] = ()
    solved: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        if "solved" in given and len(given) > 1:
            raise ValueError(f"a solved camera leaves no room for {min(given - {'solved'})}")
        if {"people", "marks"} <= given:
            raise ValueError("give people or marks, not both")
        if {"people", "marks"} & given and {"tilt", "roll"} & given:
            raise ValueError("give either people, or a height and tilt, not both")
        if {"tilt", "roll"} & given and not {"tilt", "height"} <= given:
            raise ValueError("a tilt or roll needs both the height and the tilt")
        if not self.calibration:
            if extra := {"unit", "calibration_size"} & given:
                raise ValueError(f"{min(extra)} is only for a calibration file")
            if self.fov is None and ({"tilt", "distortion"} & given):
                raise ValueError("the field of view (fov) is missing; give it, or the lens's calibration")
        return self

    @property
    def is_empty(self) -> bool:
        return not self.model_dump(exclude_defaults=True)

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.calibration, *([self.people] if self.people else []))

    def with_paths(self, change: Callable[[Path], Path]) -> Self:
        people = self.people and change(self.people)
        return self.model_copy(update={"calibration": tuple(map(change, self.calibration)), "people": people})

    def marked_people(self) -> People:
        """(n, 2) heads and feet from `people` or `marks`; n is 0 if neither is given."""
        marks = np.reshape(self.marks, (-1, 4))
        return read_people(self.people) if self.people else (marks[:, :2], marks[:, 2:])

    def with_marks_rescaled(self, size: tuple[int, int], new_size: tuple[int, int]) -> Self:
        """People who were marked on a frame of `size`, as marks on one of `new_size`."""
        if size == new_size:
            return self
        marks = np.hstack([rescaled(ends, size, new_size) for ends in self.marked_people()]).round(2)
        return self.model_copy(update={"people": None, "marks": tuple(map(tuple, marks.tolist()))})

    def solve(
        self,
        size: tuple[int, int] | None,
        seen: Callable[[Lens | None], People] | None = None,
        pixel_aspect: float = 1.0,
    ) -> Camera:
        """The camera for frames of `size`, or of the calibration's own size.

        `seen` finds people in the footage, and is called only for what nothing else settles.
        """
        known = read_calibration(self.calibration)
        marks = self.marked_people()
        source = " and ".join(map(str, self.files))
        try:
            lens = self._lens(known, size, pixel_aspect, source)
            if self.solved is not None:
                camera = Camera.from_dict(self.solved)
                camera = camera.resized(size or camera.size)
            elif (frame := lens.size if lens else size) is None:
                raise InputError("the frame size is unknown; give footage or a size")
            else:

                def people() -> People:
                    if len(marks[0]):
                        check_in_frame(marks[0], marks[1], frame)
                        return marks
                    if seen is None:
                        raise InputError(
                            "this is only part of a camera; add --people, or --height and --tilt"
                        )
                    return seen(lens)

                camera = self._place(known, lens, frame, people) or fit_camera(
                    frame,
                    *people(),
                    lens=lens,
                    height_m=self.height,
                    pixel_aspect=pixel_aspect,
                    fisheye=self.fisheye,
                )
            check_sees_people(camera)
        except InputError as error:
            raise (InputError(f"{source}: {error}") if source else error) from None
        return camera

    def _lens(
        self, known: Calibration, size: tuple[int, int] | None, pixel_aspect: float, source: str
    ) -> Lens | None:
        if known.lens is None:
            return (
                Lens.from_fov(size, self.fov, self.fisheye, self.distortion, pixel_aspect)
                if size and self.fov is not None
                else None
            )
        if self.fov is not None or self.distortion:
            raise InputError("the calibration already gives the lens; leave out fov and distortion")
        lens = replace(known.lens, fisheye=True) if self.fisheye else known.lens
        return sized_lens(lens, self.calibration_size or known.size, size, source)

    def _place(
        self, known: Calibration, lens: Lens | None, size: tuple[int, int], people: Callable[[], People]
    ) -> Camera | None:
        """The camera, if anything was said of where it points."""
        if known.rotation is not None and known.translation is not None:
            if self.tilt is not None:
                raise InputError("the calibration already gives the pose; leave out height and tilt")
            lenses = [lens] if lens else [Lens.from_fov(size, fov) for fov in _FOVS_DEG]
            cameras = [upright_camera((each, known.rotation, known.translation)) for each in lenses]
            if self.height is not None:
                return in_metres([at_height(camera, self.height) for camera in cameras], "m", None, people)
            return in_metres(cameras, self.unit, known.usual_unit, people)
        if known.homography is not None:
            return self._place_by_homography(known.homography, lens, size, people)
        if lens and self.height is not None and self.tilt is not None:
            return Camera.mounted(lens, self.height, self.tilt, self.roll or 0.0)
        return None

    def _place_by_homography(
        self, homography: np.ndarray, lens: Lens | None, size: tuple[int, int], people: Callable[[], People]
    ) -> Camera:
        own_size = self.calibration_size or size
        lenses = [lens.resized(own_size)] if lens else [Lens.from_fov(own_size, fov) for fov in _FOVS_DEG]
        cameras = [upright_camera(pose).resized(size) for pose in poses_from_homography(homography, lenses)]
        if not cameras:
            raise InputError(
                f"no camera with {own_size[0]}x{own_size[1]} frames has this homography; "
                "if it is for another size, give --calibration-size"
            )
        if self.tilt is not None:
            cameras.sort(key=lambda camera: abs(camera.tilt_deg - (self.tilt or 0)))
        if self.height is None and self.unit is None:
            return scaled_by_people(cameras, people())
        height_m = self.height or cameras[0].position[2] * METRES_IN[self.unit or "m"]
        # A plane says little about what stands up from it.
        return replace(at_height(cameras[0], height_m), size_error=0.08)


def read_camera(path: str | Path, size: tuple[int, int] | None = None) -> Camera:
    """The camera of a complete calibration file, for frames of `size` if that is given."""
    return CameraSpec(calibration=(Path(path),)).solve(size)
