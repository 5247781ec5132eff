"""Models of the real scenes, for benchmarks that need one but do not measure its training."""

import argparse
import subprocess
import sys
from pathlib import Path

SCENES = Path(__file__).parents[2] / "shared/scenes"
PASSERBY = Path(sys.executable).with_name("passerby")


def add_models_option(parser: argparse.ArgumentParser) -> None:
    folder = Path(__file__).parents[1] / "out/models"
    parser.add_argument("--models", type=Path, default=folder, help="of SCENE.npz; missing ones are trained")


def model_of(name: str, models: Path) -> Path:
    model, scene = models / f"{name}.npz", SCENES / name
    if not model.exists():
        calibration = scene / "camera.xml"
        camera = ["--camera", calibration] if calibration.exists() else ["--people", scene / "people.csv"]
        subprocess.run([PASSERBY, "train", scene / "train.mp4", *camera, "--out", model], check=True)
    return model
