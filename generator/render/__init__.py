"""Turning meshes into pixels: two back ends behind one interface, light and shadows."""

from ...scenes import InputError
from .shot import Renderer


def open_renderer(name: str) -> Renderer:
    if name == "numba":
        from .raster import render

        return render
    if name == "pyrender":
        from .gl import check_gl, render

        check_gl()
        return render
    raise InputError(f"unknown renderer {name!r}; choose numba or pyrender")
