"""Studies: each takes data and seeds, and leaves a CSV file, plots and a report."""

from .crops import CropSet, Samples, read_crops, read_features
from .descriptors.classifier import ImageClassifier
from .descriptors.data import read_classes, transfer_task
from .descriptors.describing import DESCRIPTORS, Descriptor
from .descriptors.study import study_descriptors
from .noise.study import study_noise
from .site import Site
from .sources import study_sources

__all__ = [
    "DESCRIPTORS",
    "CropSet",
    "Descriptor",
    "ImageClassifier",
    "Samples",
    "Site",
    "read_classes",
    "read_crops",
    "read_features",
    "study_descriptors",
    "study_noise",
    "study_sources",
    "transfer_task",
]
