"""Running a detector over recorded footage, into a file of detections and an annotated video."""

from .annotate import annotate
from .recorded import Tally, detect_footage

__all__ = ["Tally", "annotate", "detect_footage"]
