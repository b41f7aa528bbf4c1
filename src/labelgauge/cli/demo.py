from argparse import ArgumentParser
from pathlib import Path

from labelgauge.cli.options import add_json, add_output
from labelgauge.cli.output import present, progress_bar, say


def describe(parser: ArgumentParser) -> None:
    add_output(
        parser, "DIR", "Where the study and its report go. Default: %(default)s.", default="labelgauge-demo"
    )
    add_json(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="Simulate another study.")


def run(output: Path, json: bool, seed: int) -> None:
    from labelgauge.api.check import check
    from labelgauge.files import write_folder
    from labelgauge.simulation import demo_files

    write_folder(output, demo_files(abs(seed)), command="demo")
    with progress_bar() as progress:
        result = check(output / "study.toml", progress=progress)
        result.save(output)
    if not json:
        say(
            "A simulated study: A is careful, B misses things, C draws too wide, two classes get confused.",
            style="dim",
        )
        say(f"$ labelgauge check {output / 'study.toml'} -o {output}\n", style="dim")
    present(result, output=output, as_json=json)
