"""The first screen: what was read, whether it can be trusted, and what to do next."""

import re
from collections.abc import Sequence

from labelgauge.errors import counted, listed
from labelgauge.findings.finding import Finding
from labelgauge.findings.verdict import Verdict
from labelgauge.report.charts.rows import table_of
from labelgauge.report.glossary import OVERLAPS
from labelgauge.result.measurement import Measurement, Overview

_WITHOUT_FINDINGS = {
    "pass": (
        "Nothing needs fixing before you use these labels.",
        "Glance at the worst images to see what disagreement remains, and check again as the work goes on.",
    ),
    "fail": (
        "No one rater or class stands out, so look to the guideline.",
        "Go through the worst images together, write down a rule for each case, and check again.",
    ),
    "undecided": (
        "The images so far cannot settle it.",
        "Have the raters label more of the same images, and check again.",
    ),
}


def headline(verdict: Verdict) -> tuple[str, str]:
    """The verdict's sentence as a title and its reason."""
    title, *rest = re.split(r": |, (?=but )", verdict.sentence, maxsplit=1)
    reason = "".join(rest)
    return title.rstrip("."), reason[:1].upper() + reason[1:]


def facts(overview: Overview) -> list[str]:
    rounds = sorted({len(each) for each in overview.rounds.values()})
    amounts = {"shape": overview.shapes, "mask": overview.masks, "whole-image label": overview.tags}
    return [
        counted(overview.images, "image"),
        counted(len(overview.raters), "rater"),
        *[f"{'up to ' * (len(rounds) > 1)}{rounds[-1]} rounds"] * (rounds[-1] > 1),
        *["a standard"] * overview.has_standard,
        *[counted(len(overview.classes), "class", "classes")] * bool(overview.classes),
        *(counted(count, noun) for noun, count in amounts.items() if count),
    ]


def next_steps(measurement: Measurement, verdict: Verdict, findings: Sequence[Finding]) -> Sequence[Finding]:
    most = 3 if len(verdict.answers) < 6 else 4  # as tall as the checks beside them
    sentence, advice = _WITHOUT_FINDINGS[verdict.status]
    if verdict.status != "undecided":
        return findings[:most] or [Finding("general", sentence, "", advice, 0)]
    needed = [row["reading"] for row in table_of(measurement, "images_needed") or ()]
    more = Finding("general", sentence, "", " ".join([advice, *needed[:1]]), 0)
    return [*findings[:most], more][:most]


def settings(measurement: Measurement) -> list[tuple[str, str]]:
    """What someone needs to know to read the figures, or to get them again."""
    overview, options = measurement.overview, measurement.options
    rows = [("Formats", listed(overview.formats, most=8))]
    if overview.images_left_out:
        rows.append(("Left out", f"{counted(overview.images_left_out, 'image')} with only one labelling"))
    if "objects" in overview.analyses:
        overlap = OVERLAPS[options["overlap"]]
        of = {"shape": "shapes", "box": "boxes"}[options["match"]]
        rows.append(("One object", f"{of} that overlap by {overlap} {options['threshold']:g} or more"))
    if "pixels" in overview.analyses:
        radii = sorted(set((overview.settled.get("ring_radius") or {}).values()))
        rows.append(
            ("Ring radius", f"{' or '.join(map(str, radii))} pixels" if radii else "set image by image")
        )
    together = "groups of images" if options["resample_by"] else "images"
    rows.append(("Intervals", f"95%, from leaving out whole {together} in turn"))
    return [row for row in rows if row[1]]
