"""Findings about the team: why it disagrees, where no one rater accounts for that."""

from collections.abc import Iterator

import numpy as np

from labelgauge.errors import listed
from labelgauge.findings.about_raters import EITHER
from labelgauge.findings.contrasts import HABITS
from labelgauge.findings.evidence import (
    Row,
    middle_row,
    percent,
    rows_of,
    surely_below,
    team_row,
    with_interval,
)
from labelgauge.findings.finding import Finding
from labelgauge.findings.questions import judged_rows
from labelgauge.findings.verdict import failing_rows
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

LEAST_REASON = 0.1
LEAST_OUTSIDE = 0.25
GOOD_KAPPA = 0.9
KAPPAS = (("kappa_between", 2, ""), ("kappa_standard", 1, "_standard"), ("kappa_within", 1, ""))
"""Each with the number of raters that it names, and the ending of the figures that go with it."""
REASONS = {
    "unmatched_absent": (
        "different_objects",
        "Raters pick different objects: {share} of unmatched shapes lie where the other drew nothing.",
        "Say in the guideline what must be labelled and what not, with borderline examples.",
    ),
    "unmatched_pieces": (
        "granularity",
        "One draws a group where another draws its parts: that is {share} of unmatched shapes.",
        "Say in the guideline when things close together are one object.",
    ),
    "unmatched_loose": (
        "near_misses",
        "{share} of unmatched shapes overlap the other's, but by less than the threshold, {threshold:g}.",
        "Say where an outline belongs. If rough ones will do, lower --threshold.",
    ),
}


def team_findings(measurement: Measurement, *, blamed: bool) -> Iterator[Finding]:
    """`blamed` says whether a finding already names a rater."""
    if "objects" in measurement.overview.analyses:
        yield from _unmatched(measurement, blamed=blamed)
    if "pixels" in measurement.overview.analyses:
        yield from _only_the_ring(measurement)
        if not blamed and "objects" not in measurement.overview.analyses:
            yield from _outside_ring(measurement)
            yield from _two_areas(measurement)


def unexplained(measurement: Measurement) -> Iterator[Finding]:
    """What to do about a check that fails where nothing else was found."""
    for question, rows in judged_rows(measurement):
        if not len(failing := failing_rows(rows)):
            continue
        row, classes = next(iter(failing)), tuple(name for name in dict.fromkeys(failing["class"]) if name)
        yield Finding(
            "no_single_cause",
            question.complaint.capitalize()
            + (f", most of all on {listed(map(repr, classes))}" if classes else "")
            + ", and no one cause stands out.",
            f"{row['metric']} {with_interval(row)}, where {row['limit']:g} is needed",
            "Go through the worst images together, and write down a rule for each disagreement.",
            min(row["limit"] - row["value"], 1.0) * len(failing) / len(rows),
            classes=classes,
        )


def _unmatched(measurement: Measurement, *, blamed: bool) -> Iterator[Finding]:
    found, limit = team_row(measurement, "detection_f1"), measurement.options["f1_limit"]
    if found is None or found["value"] >= limit:
        return
    if blamed and (rows_of(measurement, "detection_f1", raters=2)["value"] >= limit).mean() >= 1 / 3:
        return  # the others do agree
    yield from _two_alphas(measurement, found)
    unmatched = percent(1 - found["value"])
    for metric, (kind, sentence, advice) in REASONS.items():
        if (row := team_row(measurement, metric)) and (row["low"] or 0) >= LEAST_REASON:
            yield Finding(
                kind,
                sentence.format(share=percent(row["value"]), threshold=measurement.options["threshold"]),
                f"{metric} {with_interval(row, share=True)}; {unmatched} of all shapes have no match",
                advice,
                row["value"] * (1 - found["value"]),
            )


def _two_alphas(measurement: Measurement, found: Row) -> Iterator[Finding]:
    """Tools differ in which alpha they report, and the two can lie far apart."""
    alpha, strict = team_row(measurement, "alpha"), team_row(measurement, "alpha_with_misses")
    if not (alpha and strict) or None in (alpha["low"], strict["high"]):
        return
    if strict["high"] < alpha["low"]:
        yield Finding(
            "alpha_ignores_misses",
            f"{percent(1 - found['value'])} of one rater's shapes have no match in another's. So alpha is "
            f"{alpha['value']:z.2f} on the objects that they share, but {strict['value']:z.2f} with misses.",
            f"alpha {with_interval(alpha)}; alpha_with_misses {with_interval(strict)}",
            "Settle what is to be labelled first, and the class names after that.",
            1 - found["value"],
        )


def _only_the_ring(measurement: Measurement) -> Iterator[Finding]:
    limit = measurement.options["kappa_limit"]
    for metric, raters, ending in KAPPAS:
        rows = rows_of(measurement, metric, raters=raters, by_class=True)
        whole, ring = rows.where(region="whole"), rows.where(region="ring")
        agreed = dict(zip(_keys(whole), whole["value"].tolist(), strict=True))
        ring = ring.assign(whole=np.array([agreed.get(key, np.nan) for key in _keys(ring)], float))
        failing = ring.take(surely_below(ring, limit) & (ring["whole"] >= limit))
        # A class counts where this holds for the team, and not just for the pairs that one rater is in.
        classes = [
            name
            for name in dict.fromkeys(failing["class"])
            if np.mean(((ring["value"] < limit) & (ring["whole"] >= limit))[ring["class"] == name]) > 2 / 3
        ]
        if not classes:
            continue
        wanted = set(classes)
        row = middle_row(failing.take(np.array([name in wanted for name in failing["class"]])))
        offsets = rows_of(measurement, "outline_offset" + ending, raters=raters, by_class=True)
        offset = offsets.where({"class": row["class"]}, raters=row["raters"])["value"]
        named = tuple(name for name in classes if name is not None)
        yield Finding(
            "only_the_ring",
            f"The shapes{' of ' + listed(named, most=2) if named else ''} agree, but not their exact edges"
            + (f": outlines lie about {offset[0]:.1f} pixels apart." if len(offset) else "."),
            f"{metric} of {listed(row['raters'])}: {row['whole']:.2f} on the whole image, "
            f"{with_interval(row)} in the ring along the outlines, which is harsh on thin shapes",
            "If your task can bear that, the masks will do. If not, define the edge, and zoom in.",
            min(limit - row["value"], 1.0) * len(classes) / len(set(ring["class"])),
            classes=named,
        )
        return


def _outside_ring(measurement: Measurement) -> Iterator[Finding]:
    for metric, raters, ending in KAPPAS:
        rows = rows_of(measurement, "outside_ring" + ending, raters=raters)
        kappas = rows_of(measurement, metric, raters=raters).where(region="whole")
        if not len(rows) or not len(kappas):
            continue
        row, kappa = middle_row(rows), middle_row(kappas)["value"]
        if (row["low"] or 0) >= LEAST_OUTSIDE and kappa < GOOD_KAPPA:
            yield Finding(
                "outside_ring",
                f"{percent(row['value'])} of the pixels in dispute lie far from any outline: "
                "whole regions or holes differ.",
                f"outside_ring{ending} of {listed(row['raters'])} {with_interval(row, share=True)}",
                "Neater outlines will not help. Say in the guideline which regions and holes are labelled.",
                min(row["value"] * (1 - kappa), 1.0),
            )
            return


def _two_areas(measurement: Measurement) -> Iterator[Finding]:
    """Two raters' masks are not scored, but their areas can still differ."""
    rows = rows_of(measurement, "relative_area", raters=1)
    if measurement.overview.has_standard or len(measurement.overview.raters) != 2 or len(rows) != 2:
        return
    smaller, larger = sorted(rows, key=lambda row: row["value"])
    (who,), (other,) = larger["raters"], smaller["raters"]
    if (larger["low"] or 0) > 1 and larger["value"] >= 1 + HABITS["relative_size"].least:
        yield Finding(
            "sizes_differ",
            f"{who} marks {percent(larger['value'] - 1)} more area than {other}.",
            f"relative_area {with_interval(larger)}",
            EITHER,
            (1 - smaller["value"]) / 2,
        )


def _keys(rows: Table) -> list[tuple[tuple[str, ...], str | None]]:
    return list(zip(rows["raters"], rows["class"], strict=True))
