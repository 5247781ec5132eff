"""Frames from videos, folders and streams. PyAV and Pillow are imported when first needed."""

from .clip import Footage, Frame, scaled, size_within
from .plate import background_plate

__all__ = ["Footage", "Frame", "background_plate", "scaled", "size_within"]
