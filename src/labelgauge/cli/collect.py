from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelgauge.cli.options import add_all_of_check
from labelgauge.cli.output import present, progress_bar, say


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="The file that 'labelgauge plan' wrote.")
    restore = "Write the raters' files here, under the images' original names."
    parser.add_argument("--restore", type=Path, metavar="DIR", help=restore)
    add_all_of_check(parser, usage="KEY SOURCE...")


def run(
    key: str, sources: list[str], restore: Path | None, output: Path | None, json: bool, **options: Any
) -> None:
    from labelgauge.api.collect import collect

    with progress_bar() as progress:
        result = collect(key, sources, restore=restore, progress=progress, **options)
        if output is not None:
            result.save(output)
    if restore is not None and not json:
        say(f"Restored the labels to {restore}. 'labelgauge check {restore / 'study.toml'}' reads them.\n")
    present(result, output=output, as_json=json)
