from pathlib import Path
from typing import Annotated

import typer

from labelgauge.cli.options import Json
from labelgauge.cli.output import present, progress_bar, say


def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where the study and its report go.")
    ] = Path("labelgauge-demo"),
    json: Json = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Simulate another study.")] = 0,
) -> None:
    """Simulate a study with planted faults, analyse it, and write the report."""
    from labelgauge.api.check import check
    from labelgauge.files import write_folder
    from labelgauge.simulation import demo_files

    write_folder(output, demo_files(seed), command="demo")
    with progress_bar() as progress:
        result = check(output / "study.toml", progress=progress)
        result.save(output)
    if not json:
        say(
            "A simulated study: A is careful, B misses things, C draws too wide, and two classes get confused.",
            style="dim",
        )
        say(f"$ labelgauge check {output / 'study.toml'} -o {output}\n", style="dim")
    present(result, output=output, as_json=json)
