"""Telling the errors that a user can mend from faults of the program."""

from ..scenes.errors import InputError


def explain(error: BaseException) -> str | None:
    """The short message for a mendable error, or None for any other."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    return None


def describe(error: BaseException) -> str:
    """One line on any error, for a job that reports it and goes on."""
    return " ".join((explain(error) or f"{type(error).__name__}: {error}").split())
