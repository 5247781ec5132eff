"""Progress through a job that is made of other jobs."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Is told the name of the present stage, and the share of the whole that is done."""


def part_of(progress: Progress | None, start: float, stop: float, prefix: str = "") -> Progress:
    """The callback for a part that takes the whole from fraction `start` to `stop`."""

    def part(stage: str, fraction: float) -> None:
        if progress:
            progress(prefix + stage, start + (stop - start) * fraction)

    return part
