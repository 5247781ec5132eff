"""A page on which to mark people and areas in a browser, with no server."""

from .page import marking_page

__all__ = ["marking_page"]
