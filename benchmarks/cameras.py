"""Accuracy without a calibration, with twelve clicked people, and through unusual mounts and lenses."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from footage import NAMES, annotations, figures, frames_of, run, scene_of
from passerby.detector import train
from passerby.detector.evaluation import Annotations, evaluate
from passerby.generator import Clip
from passerby.scenes import Camera, InputError, Scene, fit_camera, read_people
from passerby.scenes.video_writer import VideoWriter
from trained import SCENES

MOUNTS = {
    "rolled 20 degrees": Camera.from_pose((768, 576), 6.2, 21, 45, roll_deg=20),
    "tilted 60 degrees": Camera.from_pose((768, 576), 8, 60, 70),
    "overhead fisheye": Camera.from_pose((720, 720), 3.5, 90, 150, fisheye=True),
}


def real_ap(name: str, scene: Scene) -> str:
    try:
        return f"{figures(name, run(train(scene), frames_of(name)).found)['ap']:.3f}"
    except InputError as error:
        return f"refused: {error}"


def uncalibrated() -> None:
    for name in NAMES:
        print(f"{name}, no camera given: AP {real_ap(name, Scene(scene_of(name).clips))}", flush=True)


def clicked() -> None:
    for name in (name for name in NAMES if (SCENES / name / "camera.xml").exists()):
        clips, marks = scene_of(name).clips, np.array(read_people(SCENES / name / "people.csv"))
        camera = fit_camera(clips[0].size, *(marks + np.random.default_rng(0).normal(0, 2, marks.shape)))
        print(f"{name}, 12 people with 2 px of error: AP {real_ap(name, Scene(clips, camera))}", flush=True)


def mounts() -> None:
    """People under 40 px long, or less than a third visible, count neither way."""
    for name, camera in MOUNTS.items():
        clip = Clip.on_plaza(300, seed=3, fps=5, camera=camera)
        with tempfile.TemporaryDirectory() as folder:
            with VideoWriter(Path(folder, "train.mp4"), clip.fps) as video:
                for frame in clip.frames(range(150)):
                    video.write(frame.image)
            detector = train(Scene((Path(folder, "train.mp4"),), camera))
        frames = list(clip.frames(range(150, 300)))
        boxes = np.concatenate([frame.boxes for frame in frames])
        visibility = np.concatenate([frame.visibility for frame in frames])
        numbers = np.repeat(np.arange(len(frames)) + 1, [len(frame.boxes) for frame in frames])
        ignored = (visibility < 1 / 3) | ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 40)
        found = annotations(run(detector, (frame.image for frame in frames)).found)
        labels = Annotations.numbered(numbers, boxes, ~ignored)
        print(f"{name} (synthetic), plain IoU: AP {evaluate(labels, found).ap:.3f}", flush=True)


if __name__ == "__main__":
    for part in (uncalibrated, clicked, mounts):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
