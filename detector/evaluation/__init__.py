"""Scoring detections against labels."""

from .annotations import Annotations, Frames
from .metrics import Evaluation, Protocol, evaluate
from .reading import read_detections, read_labels

__all__ = ["Annotations", "Evaluation", "Frames", "Protocol", "evaluate", "read_detections", "read_labels"]
