from argparse import ArgumentParser
from pathlib import Path

from labelgauge.cli.options import add_json, add_output
from labelgauge.cli.output import print_json, say


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="A folder that 'check -o' wrote, or its results.json.")
    parser.add_argument("new", metavar="NEW", help="The same, from after the change.")
    add_output(parser, "FILE", "Write every change to this CSV file.")
    add_json(parser)


def run(old: str, new: str, output: Path | None, json: bool) -> None:
    from labelgauge.api.compare import compare
    from labelgauge.report.console import make_console

    comparison = compare(old, new)
    if output is not None:
        comparison.save(output)
    if json:
        print_json(comparison.to_json())
    else:
        make_console().print(comparison)
        say(f"\nWrote {output}" if output else "\nAdd -o FILE.csv for every figure.", style="dim")
