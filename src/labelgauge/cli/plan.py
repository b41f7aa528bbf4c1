from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelgauge.cli.options import add_output
from labelgauge.cli.output import progress_bar, say
from labelgauge.errors import counted, listed


def describe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("images", metavar="IMAGES", help="A folder of photos, or a pattern.")
    add("--raters", required=True, metavar="A,B", help="Who labels them.")
    add("--key", required=True, metavar="FILE", help="Where the key goes. Keep it from the raters.")
    add_output(parser, "DIR", "Receives a folder for each rater.", required=True)
    sample = "How many images everyone labels twice (10); or their names, with commas or in a .txt file."
    add("--sample", default="10", metavar="N|NAMES|FILE", help=sample)
    add(
        "--pick",
        default="varied",
        choices=("varied", "random"),
        help="Choose them to differ in appearance, or by chance.",
    )
    add("--seed", type=int, metavar="N", help="Repeat a plan. By default the seed is a secret of the key.")


def run(images: str, key: str, output: Path, **options: Any) -> None:
    from labelgauge.api.plan import plan

    with progress_bar() as progress:
        made = plan(images, key=key, output=output, progress=progress, **options)
    say(f"The sample is {counted(len(made.sample), 'image')}: {listed(made.sample, most=10)}.")
    say(f"Each rater has it twice, with the copies at least {made.least_gap:,} places apart.\n")
    for rater, files in made.batches.items():
        say(f"  {output / rater}  {counted(len(files), 'image')}")
    for warning in made.warnings:
        say(f"\nWarning: {warning}", style="yellow")
    say(
        f"\nGive each rater their folder, and keep {key} to yourself. When labels come back, run:",
        style="bold",
    )
    say(f"  labelgauge collect {key} {' '.join(f'{rater}=LABELS' for rater in made.batches)} --restore DIR")
