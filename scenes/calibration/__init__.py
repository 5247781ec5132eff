"""Cameras from calibration files, from marked people, and from the people who move through footage."""

from pathlib import Path
from xml.etree import ElementTree

from ..geometry.camera import Camera
from .tsai import tsai_camera


def read_camera(path: str | Path, size: tuple[int, int] | None = None) -> Camera:
    lens, rotation, translation = tsai_camera(ElementTree.parse(path).getroot())
    return Camera(lens.resized(size or lens.size), rotation, -rotation.T @ translation / 1000)
