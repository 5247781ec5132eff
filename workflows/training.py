"""Training into a model file, with a report beside it that shows what was learnt from what."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from ..detector import Detector, TrainingRun, TrainingSettings, fit
from ..scenes import Footage, InputError, Scene
from ..scenes.progress import Progress
from .detection import annotate
from .outputs import check_outputs, check_report
from .report import Report
from .results import new_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAMPLES_SHOWN = 45
FRAMES_SHOWN = 3
_LEAD_IN = 5  # frames that the detector sees before each one shown
_WIDEST_PICTURE = 1280


@dataclass(frozen=True)
class Recipe:
    """A preset, and the user's changes to it, which outrank those in a scene file."""

    preset: str = "default"
    changes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def checked(cls, preset: str, **changes: Any) -> "Recipe":
        """Changes that are None were not asked for."""
        recipe = cls(preset, {name: value for name, value in changes.items() if value is not None})
        recipe.settings({})
        return recipe

    def settings(self, of_scene: dict[str, Any]) -> TrainingSettings:
        return TrainingSettings.preset(self.preset, **(of_scene | self.changes))


def report_path(model: Path) -> Path:
    return model.with_suffix(".report.html")


def check_model_path(model: Path, inputs: Iterable[Path] = ()) -> None:
    if model.suffix.lower() != ".npz":
        raise InputError(f"{model}: the name of a model must end in .npz")
    check_outputs([model, report_path(model)], inputs)
    check_report(report_path(model))


def train_to_file(
    scene: Scene,
    model: Path,
    recipe: Recipe,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainingRun:
    """Train, and write the model and its report."""
    check_model_path(model, scene.files)
    run = fit(scene, recipe.settings(scene.settings), threads=threads, progress=progress)
    run.detector.save(model)
    report = Report(f"Passerby: {model.stem}")
    describe_training(report, run, scene)
    report.heading("Detections").text("Frames of the training footage, at the model's own threshold.")
    show_detections(report, run.detector, scene.clips[0])
    report.save(report_path(model))
    return run


def describe_training(report: Report, run: TrainingRun, scene: Scene) -> None:
    """Add the facts of a training, its preview, samples and curve. No path or address is among them."""
    detector = run.detector
    frames = sum(clip.count for clip in scene.clips)
    seconds = sum(clip.count / clip.fps for clip in scene.clips)
    settings = ", ".join(f"{name} = {value}" for name, value in detector.settings if value is not None)
    facts = [
        ("Footage", f"{frames:,} frames of {scene.size[0]}x{scene.size[1]}, {seconds:.0f} s, unlabelled"),
        ("Camera", detector.camera.describe()),
        ("Threshold", detector.threshold),
        ("Settings", settings),
    ]
    report.table(None, facts)
    if run.notes:
        report.bullets(run.notes)
    report.heading("Preview").image(
        _fitted(run.preview),
        "A real frame, with rendered people. If they are not the size of real ones, the camera is wrong.",
    )
    report.heading("Samples").text("Positives:").gallery(_some(run.positives))
    report.text("Negatives. A few may be real people: their bags forgive that.").gallery(_some(run.negatives))
    report.heading("Training curve").figure(_curve(run.losses), "The loss after each round of boosting.")


def show_detections(report: Report, detector: Detector, clip: Footage) -> None:
    """Add a few frames from all over the clip, with their boxes."""
    for index in np.unique(clip.spread(2 * FRAMES_SHOWN + 1)[1::2] if clip.count > 1 else [0]):
        detector.reset()
        *earlier, image = clip.read(range(max(index - _LEAD_IN, 0), index + 1))
        for each in earlier:
            detector.detect(each)
        report.image(_fitted(annotate(image, detector.detect(image))), f"Frame {index + 1}")
    detector.reset()


def _some(crops: np.ndarray) -> np.ndarray:
    return crops[np.linspace(0, len(crops) - 1, min(SAMPLES_SHOWN, len(crops))).astype(int)]


def _fitted(image: np.ndarray) -> np.ndarray:
    scale = _WIDEST_PICTURE / image.shape[1]
    return image if scale >= 1 else cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _curve(losses: np.ndarray) -> "Figure":
    figure, axes = new_plot("round", "loss", (7.5, 3))
    axes.plot(np.arange(1, len(losses) + 1), losses)
    return figure
