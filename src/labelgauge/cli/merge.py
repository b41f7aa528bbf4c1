from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from labelgauge.cli.options import add_declared, add_json, add_output, add_settings, add_sources
from labelgauge.cli.output import print_json, progress_bar, say
from labelgauge.options.merging import MergeOptions


def describe(parser: ArgumentParser) -> None:
    add_sources(parser, usage="SOURCE... -o DIR")
    add_output(parser, "DIR", "Write the labels and the review list here.", required=True)
    add_json(parser)
    add_declared(parser, "Merging", fields(MergeOptions))
    add_settings(parser, "reading", "running", "images", "standard", "only", "threshold", "overlap", "match")


def run(sources: list[str], output: Path, json: bool, **options: Any) -> None:
    from labelgauge.api.merge import merge
    from labelgauge.api.merged import REVIEW_FILE
    from labelgauge.report.console import make_console

    with progress_bar() as progress:
        merged = merge(sources, progress=progress, **options)
        merged.save(output)
    if json:
        print_json(merged.to_json())
        return
    make_console().print(merged)
    say(f"\nThe labels are in {output}, as {merged.format}.", style="bold")
    if len(merged.review):
        say(f"Go through {output / REVIEW_FILE}, and correct the labels where it is needed.")
    if len(merged.raters) > 2:  # a merge of two is only what both drew
        say(f"To measure each rater against them, add --standard {output} to labelgauge check.", style="dim")
