from pathlib import Path
from typing import Annotated

import typer

from labelgauge.cli.output import progress_bar, say
from labelgauge.errors import counted, listed


def command(
    images: Annotated[str, typer.Argument(metavar="IMAGES", help="A folder of photos, or a pattern.")],
    raters: Annotated[str, typer.Option(metavar="A,B", help="Who labels them.")],
    key: Annotated[Path, typer.Option(metavar="FILE", help="Where the key goes. Keep it from the raters.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Receives a folder for each rater.")
    ],
    sample: Annotated[
        str,
        typer.Option(
            metavar="N|NAMES|FILE",
            help="How many images everyone labels twice; or their names, with commas or in a .txt file.",
        ),
    ] = "10",
    pick: Annotated[
        str, typer.Option(metavar="varied|random", help="Choose them to differ in appearance, or by chance.")
    ] = "varied",
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Repeat a plan. By default the seed is a secret of the key."),
    ] = None,
) -> None:
    """Start a blind study: hide a sample, twice, among each rater's ordinary work."""
    from labelgauge.api.plan import plan

    with progress_bar() as progress:
        made = plan(
            images,
            raters=raters,
            key=key,
            output=output,
            sample=sample,
            pick=pick,  # type: ignore[arg-type]
            seed=seed,
            progress=progress,
        )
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
