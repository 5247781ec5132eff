"""Labelled data sets of a scene: `generate` writes one, and `open_dataset` iterates over it."""

from .making import generate, open_dataset

__all__ = ["generate", "open_dataset"]
