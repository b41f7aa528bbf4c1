"""The command line: a thin layer over the API. Each command is a module with a `command` function.

Those modules import the API inside that function, so that help and usage errors come at once.
"""

import gc
import importlib
import io
import os
import sys
from typing import Annotated

import typer

from labelgauge.errors import InputError
from labelgauge.version import __version__

COMMANDS = ("check", "demo", "show", "compare", "merge", "plan", "collect", "watch")


def main() -> None:
    """Exit with 0 when done, 1 when a --fail-under limit was missed, and 2 on bad input or usage."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused here, and its idle threads spin
    gc.set_threshold(100_000)  # a million small records would each be scanned many times
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # nothing is worth collecting on the way out


def run(arguments: list[str]) -> None:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="rich"
    )
    app.callback()(_about)
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        app.command(name, no_args_is_help=name != "demo")(
            importlib.import_module(f"labelgauge.cli.{name}").command
        )
    try:
        app(arguments, prog_name="labelgauge")
    except InputError as error:
        from labelgauge.cli.output import complain

        complain(str(error))
        sys.exit(2)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"labelgauge {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """How far can your image labels be trusted, and what should you fix first?

    To see it at work, run: labelgauge demo
    """
