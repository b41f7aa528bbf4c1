from pathlib import Path
from typing import Annotated, Any

import typer

from labelgauge.cli.options import with_options
from labelgauge.cli.output import progress_bar, say
from labelgauge.options.views import VIEWS


@with_options("inputs", "measuring", "kinds", "inference", "limits", "reading", "running", only=("photos",))
def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCES...", help="As for check. For a chart, a saved result's folder will do."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .png, .svg or .pdf file to write.")
    ],
    image: Annotated[str | None, typer.Option(metavar="NAME", help="The image to draw.")] = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"How to draw it: {', '.join(VIEWS)}.", show_default=VIEWS[0]),
    ] = None,
    chart: Annotated[
        str | None, typer.Option(metavar="NAME", help="The chart to draw, such as matrix, classes or sweep.")
    ] = None,
    **options: Any,
) -> None:
    """Draw one image with its labels, or one chart."""
    from labelgauge.api.show import show

    with progress_bar() as progress:
        show(sources, output, image=image, chart=chart, view=view, progress=progress, **options)
    say(f"Wrote {output}")
