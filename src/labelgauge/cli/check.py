from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelgauge.cli.options import add_all_of_check
from labelgauge.cli.output import present, progress_bar


def describe(parser: ArgumentParser) -> None:
    add_all_of_check(parser)


def run(sources: list[str], output: Path | None, json: bool, **options: Any) -> None:
    from labelgauge.api.check import check

    with progress_bar() as progress:
        result = check(sources, progress=progress, **options)
        if output is not None:
            result.save(output)
    present(result, output=output, as_json=json)
