import sys
from pathlib import Path
from typing import Annotated

import typer

from labelgauge.cli.output import say


def command(
    old: Annotated[
        Path, typer.Argument(metavar="OLD", help="A folder that 'check -o' wrote, or its results.json.")
    ],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The same, from after the change.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write every change to this CSV file."),
    ] = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print the changes as JSON, and nothing else.")
    ] = False,
) -> None:
    """Say what changed between two saved results, and how sure that is."""
    from labelgauge.api.compare import compare
    from labelgauge.report.console import make_console

    comparison = compare(old, new)
    if output is not None:
        comparison.save(output)
    if json:
        sys.stdout.buffer.write(comparison.to_json().encode() + b"\n")
    else:
        make_console().print(comparison)
        say(f"\nWrote {output}" if output else "\nAdd -o FILE.csv for every figure.", style="dim")
