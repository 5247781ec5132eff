"""What exported crops are worth to another trainer: one small convolutional network, trained from scratch.

It learns from a scene's exported crops or from INRIA's, and is tested on the real, labelled people of the
scene's other clip. PyTorch is no dependency of Passerby, so the network runs in an environment of its own.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

SCENES = Path(__file__).parents[2] / "shared/scenes"
SEEDS, STEPS = 3, 400


def main() -> None:
    import cv2
    from environments import environment
    from lifelikeness import equal_error_percent, inria
    from passerby.generator.export import DatasetSettings
    from passerby.scenes import CameraSpec, open_scene
    from passerby.scenes.footage.images import list_images, read_image
    from passerby.workflows.dataset import generate
    from passerby.workflows.studies import Site

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", type=Path, default=SCENES / "pets09-s2l1")
    parser.add_argument("--python", help="one that has PyTorch; else an environment is made")
    options = parser.parse_args()
    folder, python = options.scene, options.python or environment("torch", "torch==2.13.0", "numpy")
    calibration = folder / "camera.xml"
    spec = {"calibration": [calibration]} if calibration.exists() else {"people": folder / "people.csv"}
    scene = open_scene([folder / "train.mp4"], CameraSpec.checked(spec))
    known = Site.of(scene, folder / "test.mp4", folder / "labels.txt").known
    people = np.concatenate([known.people.values, known.test_people.values])
    others = np.concatenate([known.negatives.values, known.test_negatives.values])
    real = inria("train/people"), inria("train/background")

    def halved(*stacks: np.ndarray) -> np.ndarray:
        return np.array([cv2.pyrDown(crop) for stack in stacks for crop in stack])

    with tempfile.TemporaryDirectory() as scratch:
        generate(
            scene,
            DatasetSettings.of(format="crops", count=len(real[0]), negatives=len(real[1])),
            f"{scratch}/set",
        )
        drawn = [
            [read_image(file) for file in list_images(Path(scratch, "set", kind))]
            for kind in ("positives", "negatives")
        ]
        print(f"{folder.name}: equal error, %, on {len(people)} real people and {len(others)} other windows")
        for name, (positives, negatives) in {
            "exported crops": drawn,
            "INRIA": real,
            "INRIA's people, exported negatives": (real[0], drawn[1]),
        }.items():
            np.savez(
                data := f"{scratch}/data.npz", halved(positives), halved(negatives), halved(people, others)
            )
            subprocess.run([python, __file__, "--network", data], check=True)
            errors = [equal_error_percent(*np.split(row, [len(people)])) for row in np.load(f"{data}.npy")]
            print(f"{name:36}{np.mean(errors):5.1f}   seeds: {np.round(errors, 1)}", flush=True)


def network(data: str) -> None:
    """Train on the file's first two arrays, and save the scores of its third beside it, a row a seed."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    positives, negatives, test = (
        torch.tensor(each).permute(0, 3, 1, 2) / 255 for each in np.load(data).values()
    )
    labels, scores = (torch.arange(64) < 32).float(), []
    for seed in range(SEEDS):
        torch.manual_seed(seed)
        layers = [
            layer
            for before, after in pairwise((3, 16, 32, 32))
            for layer in (nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU())
        ]
        model = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), nn.Linear(32 * 8 * 4, 1), nn.Flatten(0))
        optimiser = torch.optim.AdamW(model.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, total_steps=STEPS)
        for step in range(STEPS):
            batch = torch.cat([each[torch.randint(len(each), (32,))] for each in (positives, negatives)])
            batch = (batch.flip(3) if step % 2 else batch).roll(torch.randint(-1, 2, (2,)).tolist(), (2, 3))
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(model(batch), labels).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            scores.append(torch.cat([model.eval()(batch) for batch in test.split(512)]).numpy())
    np.save(f"{data}.npy", scores)


if __name__ == "__main__":
    network(sys.argv[2]) if sys.argv[1:2] == ["--network"] else main()
