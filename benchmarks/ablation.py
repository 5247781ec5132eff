"""What each ingredient adds to AP, from the paper's method to the default. One seed each."""

import argparse

import numpy as np
from footage import NAMES, figures, frames_of, run, scene_of
from passerby.detector import TrainingSettings, train

STEPS = {
    "`--preset paper`": {},
    "clothed, shaded people, and things that are not people": {"look": "clothed"},
    "trees on unnormalised cells": {"learner": "tree", "features": "cells"},
    "the difference from the plate": {"features": "novelty"},
    "negatives from emptied frames: the default": {"empty_frames": True},
}
WITHOUT_BAGS = list(STEPS)[-2:]


def row(label: str, settings: TrainingSettings) -> None:
    aps = [figures(name, run(train(scene_of(name), settings), frames_of(name)).found)["ap"] for name in NAMES]
    print(f"| {label} |", *(f"{ap:.3f} |" for ap in (*aps, np.mean(aps))), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=0.2)
    settings = TrainingSettings.preset("paper", effort=parser.parse_args().effort)
    print("| |", *(f"{name} |" for name in (*NAMES, "mean")))
    for label, changes in STEPS.items():
        settings = settings.model_copy(update=changes)
        row(f"+ {label}" if changes else label, settings)
        if label in WITHOUT_BAGS:
            row("the same without bags", settings.model_copy(update={"bag_size": 1}))


if __name__ == "__main__":
    main()
