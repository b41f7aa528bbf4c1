from pathlib import Path
from typing import Annotated, Any

import typer

from labelgauge.cli.options import Json, Output, Sources, with_options
from labelgauge.cli.output import present, progress_bar, say


@with_options()
def command(
    key: Annotated[Path, typer.Argument(metavar="KEY", help="The file that 'labelgauge plan' wrote.")],
    sources: Sources,
    restore: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the raters' files here, under the images' original names."),
    ] = None,
    output: Output = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Finish a blind study: find the repeats in the labels that came back, and check them."""
    from labelgauge.api.collect import collect

    with progress_bar() as progress:
        result = collect(key, sources, restore=restore, progress=progress, **options)
        if output is not None:
            result.save(output)
    if restore is not None and not json:
        say(f"Restored the labels to {restore}. 'labelgauge check {restore / 'study.toml'}' reads them.\n")
    present(result, output=output, as_json=json)
