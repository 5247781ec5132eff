"""The whole job on a generated plaza: film it, train on the first part, and detect in the rest."""

from pathlib import Path

import numpy as np

from ..detector import TrainingSettings, fit
from ..detector.evaluation import evaluate, read_detections, read_labels
from ..generator import Clip, ComposedFrame
from ..scenes import Footage, Scene
from ..scenes.files import replacing
from ..scenes.progress import Progress, part_of
from ..scenes.video_writer import VideoWriter
from .detection import detect_footage
from .results import ResultFolder
from .training import describe_training, show_detections

_FILES = ("train.mp4", "test.mp4", "labels.txt", "plaza.toml", "plaza.npz", "found.txt", "found.mp4")
_LEAST_VISIBILITY = 0.5
_LEAST_HEIGHT_PX = 40


def run_demo(
    out: Path,
    frames: tuple[int, int] = (250, 120),
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> str:
    """Leave the clips, model, detections and report in `out`, and return a sentence on the accuracy.

    `frames` are the lengths of the training clip and of the test clip.
    """
    folder = ResultFolder(out, "Passerby: a generated plaza", _FILES)
    train, test, labels, scene_file, model, found, video = map(folder.file, _FILES)
    clip = Clip.on_plaza(sum(frames))
    _film(clip, range(frames[0]), train, part_of(progress, 0.0, 0.13))
    rows = _film(clip, range(frames[0], sum(frames)), test, part_of(progress, 0.13, 0.2))
    with replacing(labels) as draft:
        np.savetxt(draft, rows, "%g", ",")

    scene = Scene((Footage.open(train),), clip.camera)
    scene.save(scene_file)
    run = fit(scene, settings, threads=threads, progress=part_of(progress, 0.2, 0.93))
    run.detector.save(model)
    detect_footage(model, test, found, video, progress=part_of(progress, 0.93, 1.0))

    truth = read_labels(labels, size=scene.size, frame_count=frames[1])
    figures = evaluate(truth, read_detections(found, truth), "caltech").figures()
    verdict = (
        f"Precision {figures['precision']:.2f} and recall {figures['recall']:.2f} on {frames[1]} frames that "
        "training never saw. They are generated, and so easier than real footage."
    )
    describe_training(folder.report, run, scene)
    folder.report.heading("Detections").text(f"{verdict} All of them are in {video.name}.")
    show_detections(folder.report, run.detector, Footage.open(test))
    folder.finish()
    return verdict


def _film(clip: Clip, indices: range, path: Path, progress: Progress) -> np.ndarray:
    """Write these frames as a video, and return their MOTChallenge labels."""
    rows = []
    with replacing(path) as draft, VideoWriter(draft, clip.fps) as video:
        for number, frame in enumerate(clip.frames(indices), 1):
            video.write(frame.image)
            rows.append(_labels(number, frame))
            progress("Filming the plaza", number / len(indices))
    return np.vstack(rows)


def _labels(number: int, frame: ComposedFrame) -> np.ndarray:
    """People who are small or mostly hidden get confidence 0: neither a hit nor a miss."""
    sizes = frame.boxes[:, 2:] - frame.boxes[:, :2]
    counted = (frame.visibility >= _LEAST_VISIBILITY) & (sizes[:, 1] >= _LEAST_HEIGHT_PX)
    columns = [np.full(len(sizes), number), frame.identities, frame.boxes[:, :2], sizes, counted]
    return np.column_stack(columns).round(2)
