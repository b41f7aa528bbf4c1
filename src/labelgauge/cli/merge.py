import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from labelgauge.cli.options import Sources, with_options
from labelgauge.cli.output import progress_bar, say
from labelgauge.options.merging import MergeOptions

_HELP = {name: each.metadata["help"] for name, each in MergeOptions.__dataclass_fields__.items()}


@with_options("reading", "running", only=("images", "standard", "only", "threshold", "overlap", "match"))
def command(
    sources: Sources,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Write the labels and the review list here.")
    ],
    method: Annotated[str, typer.Option(metavar="vote|staple", help=_HELP["method"])] = "vote",
    to: Annotated[str | None, typer.Option(metavar="coco|labelme|yolo|masks", help=_HELP["to"])] = None,
    quorum: Annotated[int | None, typer.Option(metavar="N", help=_HELP["quorum"])] = None,
    keep_ties: Annotated[bool, typer.Option("--keep-ties", help=_HELP["keep_ties"])] = False,
    json: Annotated[
        bool, typer.Option("--json", help="Print what was done as JSON, and nothing else.")
    ] = False,
    **options: Any,
) -> None:
    """Merge the raters' labels into one set, and list what a person must decide."""
    from labelgauge.api.merge import merge
    from labelgauge.api.merged import REVIEW_FILE
    from labelgauge.report.console import make_console

    with progress_bar() as progress:
        merged = merge(
            sources, progress=progress, method=method, to=to, quorum=quorum, keep_ties=keep_ties, **options
        )
        merged.save(output)
    if json:
        sys.stdout.buffer.write(merged.to_json().encode() + b"\n")
        return
    make_console().print(merged)
    say(f"\nThe labels are in {output}, as {merged.format}.", style="bold")
    if len(merged.review):
        say(f"Go through {output / REVIEW_FILE}, and correct the labels where it is needed.")
    say(f"To measure each rater against them, add --standard {output} to labelgauge check.", style="dim")
