from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelgauge.cli.options import add_output, add_settings, add_sources
from labelgauge.cli.output import progress_bar, say
from labelgauge.options.views import VIEWS


def describe(parser: ArgumentParser) -> None:
    usage = "SOURCE... (--image NAME | --chart NAME) -o FILE"
    add_sources(parser, usage=usage, help="As for check. For a chart, a saved result's folder will do.")
    add_output(parser, "FILE", "The .png, .svg or .pdf file to write.", required=True)
    parser.add_argument("--image", metavar="NAME", help="The image to draw.")
    parser.add_argument(
        "--view", metavar="NAME", help=f"How to draw it: {', '.join(VIEWS)}. Default: the first."
    )
    parser.add_argument(
        "--chart", metavar="NAME", help="The chart to draw, such as matrix, classes or sweep."
    )
    add_settings(
        parser, "inputs", "measuring", "kinds", "inference", "limits", "reading", "running", "photos"
    )


def run(sources: list[str], output: Path, **options: Any) -> None:
    from labelgauge.api.show import show

    with progress_bar() as progress:
        show(sources, output, progress=progress, **options)
    say(f"Wrote {output}")
