"""The commands, and the exit status of each way to end."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from evo import __version__
from evo.cli.inspect import inspect
from evo.cli.launch import LAUNCH_SETTINGS, launch
from evo.cli.predict import predict
from evo.cli.search_flags import SearchCommand
from evo.cli.searches import select, tune
from evo.cli.terminal import say
from evo.errors import InputError, RunError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=SearchCommand)(select)
app.command(cls=SearchCommand)(tune)
app.command()(predict)
app.command()(inspect)
app.command(context_settings=LAUNCH_SETTINGS)(launch)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"evo {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Choose features and design MLPs with genetic algorithms."""


def main(args: Sequence[str] | None = None) -> None:
    """Run a command, and exit with 0, 2 for bad input, 1 for a failed run or 130 for Ctrl-C."""
    # The collector would spend a second on the libraries' objects, as they load and at the exit.
    gc.set_threshold(20_000, 100)
    atexit.register(gc.freeze)
    # Arrow's own allocator reserves a gigabyte at once, which counts against a cluster's ulimit -v.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names that the locale cannot spell
    try:
        app(args, prog_name="evo")  # typer exits by itself on usage errors (2) and Ctrl-C (130)
    except InputError as error:
        _fail(str(error), 2)
    except RunError as error:
        _fail(str(error), 1)
    except Exception as error:
        if os.environ.get("EVO_TRACEBACK"):
            raise
        _fail(f"{type(error).__name__}: {error} (set EVO_TRACEBACK=1 to see where)", 1)


def _fail(message: str, status: int) -> NoReturn:
    for line in f"Error: {message}".split("\n"):
        say(line, stderr=True)
    sys.exit(status)
