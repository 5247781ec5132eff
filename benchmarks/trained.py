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


def train_command(name: str, model: Path) -> list[str | Path]:
    """With the scene's calibration if it has one, and else its marked people."""
    scene, calibration = SCENES / name, SCENES / name / "camera.xml"
    camera = ["--camera", calibration] if calibration.exists() else ["--people", scene / "people.csv"]
    return [PASSERBY, "train", scene / "train.mp4", *camera, "--out", model]


def model_of(name: str, models: Path) -> Path:
    model = models / f"{name}.npz"
    if not model.exists():
        subprocess.run(train_command(name, model), check=True)
    return model
