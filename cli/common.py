"""Options that several commands share, other than the scene's."""

from typing import Annotated

import typer


def _is_number(value: float | None) -> float | None:
    if value != value:
        raise typer.BadParameter("nan is not a number")
    return value


Preset = Annotated[
    str, typer.Option(metavar="default|paper", help="The best settings, or the paper's method.")
]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="Of all random choices.  [default: 0]")]
Threads = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Changes no result.  [default: one a core]")
]
MinScore = Annotated[
    float | None,
    typer.Option(
        min=0, max=1, metavar="S", callback=_is_number, help="Least score to report.  [default: the model's]"
    ),
]
Duration = Annotated[
    float | None,
    typer.Option(min=0, metavar="S", callback=_is_number, help="Stop watching after this many seconds."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Dask cluster, whose workers see the same files."),
]
