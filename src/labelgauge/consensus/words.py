"""What a merge tells its user."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from labelgauge.consensus.ballot import HALF, TIED_ANSWER, TIED_CLASS, TIED_PIXELS, TOO_FEW
from labelgauge.errors import counted, listed
from labelgauge.formats import data_warnings
from labelgauge.options.merging import MergeOptions
from labelgauge.study import Study
from labelgauge.table import Table

SHOWN_RATERS = 12
_DOUBTS = {
    TIED_CLASS: "with a tied class",
    TIED_ANSWER: "with a tied vote",
    HALF: "that exactly half of the raters found",
    TIED_PIXELS: "with tied pixels",
    TOO_FEW: "that too few raters marked",
}


def voting_notes(read: Study) -> list[str]:
    notes = []
    if len(read.labellings) - read.has_standard > len(read.raters):
        notes.append("Each rater has one vote: their first round of each image.")
    if read.has_standard:
        notes.append("The standard has no vote.")
    return notes


def merge_warnings(study: Study, options: MergeOptions) -> list[str]:
    raters = np.bincount(study.coverage.image, minlength=len(study.images))
    warnings = list(data_warnings(study.select(np.flatnonzero(raters > 1))))
    if len(alone := study.images[raters == 1]):
        warnings.append(
            f"Kept as labelled, since only one rater had {counted(len(alone), 'image')}: {listed(alone)}."
        )
    if options.method == "staple" and raters.max() < 3:
        warnings.append(
            "With two raters to an image, STAPLE cannot tell which of them is right. Add a third."
        )
    return warnings


def doubts(review: Table) -> Iterator[str]:
    """How much is left for a person to decide, by the reason."""
    tally: Counter[tuple[str, str, bool]] = Counter()
    for reason, kept, x, regions in zip(
        *(review[name] for name in ("reason", "kept", "x", "regions")), strict=True
    ):
        noun = "answer" if x is None or x != x else "object"
        if regions:
            noun = "image" if reason == TIED_PIXELS else "region"
        tally[noun, reason, kept] += regions if noun == "region" else 1
    for (noun, reason, kept), count in tally.items():
        fate = "void there" if noun == "image" else "kept as undecided" if kept else "left out"
        yield f"{counted(count, noun)} {_DOUBTS[reason]}: {fate}"


def skill_lines(skills: Table) -> Iterator[tuple[str, str]]:
    """STAPLE's table of raters: each line, and its style."""
    width = max(map(len, ["rater", *skills["rater"]]))
    yield f"\n  {'rater':<{width}}  sensitivity  specificity", "bold"
    for rater, _, found, spared in zip(*skills.take(slice(SHOWN_RATERS)).columns.values(), strict=True):
        yield f"  {rater:<{width}}  {found:>11.3f}  {spared:>11.3f}", ""
    yield f"  and {len(skills) - SHOWN_RATERS:,} more\n" if len(skills) > SHOWN_RATERS else "", "dim"
