"""The `passerby` command. Each sub-command imports what is heavy only when it runs."""

import signal
import sys
import warnings

import typer

from .body import body
from .demo import demo
from .detect import detect
from .evaluate import evaluate
from .fleet import fleet
from .generate import generate
from .mark import mark
from .progress import say
from .scene import scene
from .study import app as study
from .train import train
from .watch import watch

app = typer.Typer(
    help="Make a person detector for one fixed camera from its unlabelled footage, and run it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help prints in a third of the time
)
for command in (demo, train, detect, scene, mark, fleet, watch, generate, body, evaluate):
    app.command()(command)
app.add_typer(study, name="study")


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
