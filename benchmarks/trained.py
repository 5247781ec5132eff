"""Models of the real scenes, for benchmarks that need one but do not measure its training."""

import argparse
from pathlib import Path

from processes import Cost, cost_of

SCENES = Path(__file__).parents[2] / "shared/scenes"


def add_models_option(parser: argparse.ArgumentParser) -> None:
    folder = Path(__file__).parents[1] / "out/models"
    parser.add_argument("--models", type=Path, default=folder, help="of SCENE.npz; missing ones are trained")


def footage_of(name: str) -> list[str | Path]:
    """The arguments for a scene: with its calibration if it has one, and else its marked people."""
    scene, calibration = SCENES / name, SCENES / name / "camera.xml"
    camera = ["--camera", calibration] if calibration.exists() else ["--people", scene / "people.csv"]
    return [scene / "train.mp4", *camera]


def train_model(name: str, model: Path, seed: int = 0) -> Cost:
    return cost_of("train", *footage_of(name), "--out", model, "--seed", seed)


def model_of(name: str, models: Path) -> Path:
    model = models / f"{name}.npz"
    if not model.exists():
        train_model(name, model)
    return model
