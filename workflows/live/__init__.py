"""Detecting in live streams, unattended, into a log that only grows."""

from .watching import watch_scenes, watch_stream

__all__ = ["watch_scenes", "watch_stream"]
