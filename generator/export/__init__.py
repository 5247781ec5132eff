"""Data sets for any trainer: as samples in memory, or as a folder in one of four formats."""

from .crops import CROP_SIZE, Crop, Negative, Windows, cut_negatives, draw_crops
from .dataset import Backdrop, Dataset, backdrops_needed
from .folder import check_folder, write_dataset
from .labels import Label, Sample
from .settings import DatasetSettings

__all__ = [
    "CROP_SIZE",
    "Backdrop",
    "Crop",
    "Dataset",
    "DatasetSettings",
    "Label",
    "Negative",
    "Sample",
    "Windows",
    "backdrops_needed",
    "check_folder",
    "cut_negatives",
    "draw_crops",
    "write_dataset",
]
