"""The `passerby` command. Each sub-command imports what is heavy only when it runs."""

import signal
import sys
import warnings
from importlib import import_module
from importlib.util import find_spec

import typer

from .progress import say

app = typer.Typer(
    help="Make a person detector for one fixed camera from its unlabelled footage, and run it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help prints in a third of the time
)
for name in ("demo", "train", "detect", "evaluate", "scene", "mark", "generate", "fleet", "watch"):
    if find_spec(f"{__name__}.{name}"):
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))
if find_spec(f"{__name__}.study"):
    app.add_typer(import_module(f"{__name__}.study").app, name="study")


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    """Run the command line, and turn the errors that a user can mend into a short message."""
    # Unwinding as for Ctrl-C removes drafts and closes files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        app(prog_name="passerby")
    except (ValueError, OSError) as error:
        from ..workflows.failures import explain

        if (message := explain(error)) is None:
            raise
        sys.exit(f"error: {message}")
